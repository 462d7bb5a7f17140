#pragma once

/* Which steps of a pass a fused run can do, and with which vector instructions. */

#include "backends/cpu/elementwise/kernels/fused-run.h"
#include "ir/schedule.h"

#define GT_NOT_FUSED GT_N_TYPES
#define GT_NO_STEP G_MAXUINT

/* Gives, for each step, the type of the fused run that does it, or GT_NOT_FUSED. A truth value that
 * only fused runs make and use is kept as a mask, with the width of that type. */
GtType *gt_find_fused_types (const GtPass *pass);

/* One step as vector instructions. Their operands are steps, or -1 for none. */
typedef struct
{
  /* The operand that must be in the accumulator first, or GT_NO_STEP if the code loads its own. */
  guint first;
  gint length;
  GtVectorInstruction code[3];
} GtFusedStep;

/* Starts from the step @current if it can, since that value is in the accumulator already. */
GtFusedStep gt_fuse_step (const GtPass *pass, guint index, guint current);
