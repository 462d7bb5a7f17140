#pragma once

/* Which steps of a pass a fused run can do, and with which vector instructions. */

#include "backends/cpu/elementwise/kernels/fused-run.h"
#include "ir/schedule.h"

#define GT_NOT_FUSED GT_N_TYPES
#define GT_NO_STEP G_MAXUINT

/* How a step of a pass is to be done. */
typedef struct
{
  const GtValue *value;
  /* The type of the fused run that can do it, or GT_NOT_FUSED. */
  GtType run_type;
  /* For a fused step, its GtOp or one of the opcodes that fused-run.h adds. */
  gint op;
  /* There are none for a read, a constant, or a step that a later one has absorbed. */
  gint n_operands;
  guint operands[GT_MAX_ARITY];
} GtPlannedStep;

/* Gives one for each step. */
GtPlannedStep *gt_plan_steps (const GtPass *pass);

/* One step as vector instructions. Their operands are steps, or -1 for none. */
typedef struct
{
  /* The operand that must be in the accumulator first, or GT_NO_STEP if the code loads its own. */
  guint first;
  gint length;
  GtVectorInstruction code[3];
} GtFusedStep;

/* Starts from the step @current if it can, since that value is in the accumulator already. */
GtFusedStep gt_fuse_step (const GtPlannedStep *steps, guint index, guint current);
