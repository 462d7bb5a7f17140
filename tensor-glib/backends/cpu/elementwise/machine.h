#pragma once

/* Runs a routine over tiles, block by block, on one thread. */

#include "backends/cpu/elementwise/routine.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

/* How a thread's scratch is shared: a reduction has the start, a machine the next part, and a band
 * the rest. */
#define GT_MACHINE_SCRATCH ((gint64) 160 << 10)
#define GT_BAND_SCRATCH (GT_SCRATCH_SIZE / 2)

/* How far ahead distant operands are prefetched outside a band, in bytes. */
#define GT_LEAD ((gint64) 1024)

/* How an access treats memory. */
typedef struct
{
  /* For a read, how many bytes ahead to prefetch, or 0. */
  gint64 lead;
  /* For a write: whether it bypasses the caches, and whether it must wait for the end of each block,
   * since it replaces elements that have yet to be read. */
  gboolean streams;
  gboolean waits;
} GtTraffic;

/* One run of a routine, which its threads share. */
typedef struct
{
  const GtRoutine *routine;
  /* One of each for each access of the pass. The arrays all have its shape. */
  const GtArray *arrays;
  const GtTraffic *traffic;

  gint lacks_memory;
} GtPassRun;

/* Reports what stopped the job, if anything did. */
gboolean gt_pass_run_finish (GtCall *call, const GtPassRun *job);

typedef struct
{
  const GtPassRun *job;
  /* The caller sets these for each tile: one for each access. */
  GtGrid *grids;

  GtStage *stages;
  GtRegister *registers;
  gchar *slots;
  gint64 slot_size;
  GtStorage *heap;
  /* What the slots are laid out for. */
  gint64 run_length;
  gboolean has_streamed;
  gint64 n_blocks_run;
} GtMachine;

/* On failure this tells the job, and there is nothing to clear. */
gboolean gt_machine_init (GtMachine *self, GtPassRun *job);
void gt_machine_clear (GtMachine *self);

void gt_machine_run (GtMachine *self, gint64 n_rows, gint64 n_columns);
