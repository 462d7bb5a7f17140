#pragma once

/* The state of a layer while it runs: of the whole, of a block of its lanes, and of a thread. */

#include "backends/cpu/layers/plan.h"
#include "backends/cpu/layers/transfer.h"
#include "runtime/pool.h"

#include <stdatomic.h>

/* The flags of each pass, from the table of kernels. */
extern const guint gt_pass_uses[GT_N_PASSES];

/* A thread's scratch memory. */
typedef struct
{
  GtLanes lanes;
  _Alignas(GT_CACHE_LINE) gdouble totals[2 * GT_MAX_LOCAL_TOTALS];
  /* With vectors across the lanes, a row of totals for each slot that a vector along them would have. */
  gdouble slot_totals[16 * 2 * GT_MAX_BLOCK_LANES];
  /* The padding keeps a store to one buffer from seeming to alias a load from another. */
  gchar buffers[GT_N_FULL_ARRAYS][GT_LAYER_BUFFER_SIZE + 1024];
  /* Where each vector goes of an output that nothing will read. */
  gchar discarded[GT_CACHE_LINE];
  gchar spare[2 * GT_LAYER_BUFFER_SIZE];
} GtLayerScratch;

G_STATIC_ASSERT (sizeof (GtLayerScratch) <= GT_SCRATCH_SIZE);

typedef struct
{
  GtLayerPlan plan;
  const GtLayersKernels *kernels;
  gint64 item_size;
  /* Whether each full array is aligned and of the layer's type, and packed as its vectors lie. */
  gboolean is_direct[GT_N_FULL_ARRAYS];
  gint n_passes;
  /* Whether a pass reads what another has kept in the output. */
  gboolean reuses;
  gboolean streams;
  /* For all the segments of a block, if threads share those. */
  gdouble *shared_totals;
  atomic_bool declines;
} GtLayerRun;

/* Where a block has one of its arrays. */
typedef struct
{
  gchar *data;
  gint64 along;
  gint64 across;
  /* If not, each sweep's part of it goes through a buffer. */
  gboolean is_direct;
  /* Whether the whole block of it is in a buffer from the first step to the last. */
  gboolean is_resident;
  /* For a pass that walks that buffer, how far off the memory is that will next be moved. */
  gint64 prefetch_distance;
} GtLayerPlace;

typedef struct
{
  const GtLayerRun *run;
  GtLanes *lanes;
  GtLayerPlace places[GT_N_LAYER_ARRAYS];
  gint64 n_lanes;
  /* That number, rounded up to whole vectors if those lie across the lanes. Unless it is the only one,
   * the last vector ends with the last lane, and so repeats @n_repeated lanes of the one before. */
  gint64 pitch;
  gint64 n_repeated;
  /* The pass in hand, and where it puts the totals of each segment, or NULL. */
  GtPassName pass;
  gdouble *totals;
  gint64 n_totals;
} GtLayerBlock;

static inline GtLayerScratch *
gt_layer_scratch (void)
{
  return (GtLayerScratch *) gt_cpu_scratch ();
}

static inline gboolean
gt_place_is_constant (const GtLayerPlace *place)
{
  return place->along == 0 && place->across == 0;
}

/* Describes moving @n positions of full array @i, which start at @data and are @spacing apart. The
 * buffer's rows run the way that vectors lie. */
GtLayerTransfer
gt_describe_transfer (const GtLayerBlock *self, gint i, gchar *data, gint64 n, gint64 spacing);

/* Runs the pass of @step on the whole block, and gives its lanes their totals if the step has a finish.
 * FALSE if the call was cancelled. */
gboolean gt_run_pass (GtLayerBlock *self, const GtLayerStep *step);

/* gt_run_layer() for a layer whose arrays have whole runs, and whose positions are packed in its type. */
gboolean gt_run_prepared_layer (GtCall *call, const GtLayer *layer);
