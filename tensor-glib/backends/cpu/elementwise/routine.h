#pragma once

/* What one pass of a typed graph does to a block of elements. Each step has a register, which points to
 * its block. Runs of common float operations become chains, and any other step calls the very kernel
 * that an eager operation would, so both give the same bits. */

#include "backends/cpu/kernels/kernels.h"
#include "ir/schedule.h"

typedef enum
{
  GT_INSTRUCTION_READ,
  GT_INSTRUCTION_CALL,
  GT_INSTRUCTION_CHAIN,
} GtInstructionKind;

typedef struct
{
  GtInstructionKind kind;
  /* The step of a read or a call. */
  guint step;
  /* A read's place among the pass's accesses, or a chain's first link. */
  guint index;
  gint n_links;
  GtKernel kernel;
  GtChain chain;
} GtInstruction;

#define GT_NO_SLOT G_MAXUINT

typedef struct
{
  const GtPass *pass;
  GArray *instructions;
  GArray *links;
  /* For each step, the room that holds its block. Steps take turns in them. */
  guint *slots;
  guint n_slots;
  /* For each step, the bytes of one element there, and the last step that needs it. */
  guint8 *sizes;
  guint *last_uses;
  gboolean is_one_chain;
  /* Whether each read has a slot to itself, where a broadcast block can stay. */
  gboolean reads_stay;
  /* The largest element in bytes, and the work for one element in additions. */
  gint64 widest;
  gint64 cost;
} GtRoutine;

void gt_routine_init (GtRoutine *routine, const GtPass *pass);
void gt_routine_clear (GtRoutine *self);
