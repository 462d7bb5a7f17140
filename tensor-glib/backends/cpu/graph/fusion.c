/* Decides what goes into fused runs (elementwise/kernels/fused-run.h).
 *
 * A run computes in f32 or f64. Other types it can only convert as it loads or stores them: ui8 and the
 * half types in a run of f32, and truth values in either. So in where (a < b, a, 0) on f16, the two
 * casts to f32, the comparison, the choice and the cast back are all one run. */

#include "backends/cpu/graph/fusion.h"

/* What a step that isn't fused has in place of an opcode. */
#define NO_OP (-1)
#define CONSTANT (-2)

static gboolean
is_fusable (GtOp op, GtType type)
{
#define CASE(name) case GT_OP_##name:
  switch (op)
    {
      GT_EACH_FUSED_UNARY (CASE)
      GT_EACH_FUSED_BINARY (CASE)
    case GT_OP_where:
    case GT_OP_clip:
    case GT_OP_abs_diff:
      return TRUE;
    case GT_OP_exp:
      return type == GT_F32;
    default:
      return FALSE;
    }
}

static gint
find_cast (GtType from, GtType to)
{
  if (from == GT_BOOL && gt_type_is (to, GT_REAL))
    return GT_VECTOR_COUNT;
  if (from == GT_F32 && gt_type_is (to, GT_HALF))
    return to == GT_F16 ? GT_VECTOR_STORE_F16 : GT_VECTOR_STORE_BF16;
  if (to == GT_F32 && gt_type_is (from, GT_HALF))
    return from == GT_F16 ? GT_VECTOR_LOAD_F16 : GT_VECTOR_LOAD_BF16;
  return to == GT_F32 && from == GT_U8 ? GT_VECTOR_LOAD_U8 : NO_OP;
}

static void
plan_step (GtPlannedStep *step, const GtPlannedStep *steps)
{
  const GtValue *value = step->value;
  const GtPlannedStep *first = &steps[step->operands[0]];
  const GtPlannedStep *last = &steps[step->operands[step->n_operands - 1]];

  if (value->kind == GT_VALUE_CAST)
    {
      step->op = find_cast (last->value->type, value->type);
      if (step->op != NO_OP)
        step->run_type = gt_type_arithmetic (value->type);
    }
  else if (value->kind == GT_VALUE_APPLY && is_fusable (value->code, value->type))
    {
      step->op = value->code;
      if (gt_type_is (last->value->type, GT_REAL))
        step->run_type = last->value->type;
      /* Logic joins the run that made one of its operands. On bytes alone, its own kernel is faster. */
      else if (gt_operations[value->code].kinds == GT_BOOLEAN)
        step->run_type = last->run_type != GT_NOT_FUSED ? last->run_type : first->run_type;
    }
}

static gboolean
is_plain_zero (const GtPlannedStep *step)
{
  return step->op == CONSTANT && step->value->constant.uint64 == 0;
}

static gboolean
is_fused_as (const GtPlannedStep *step, GtOp op, GtType run_type)
{
  return step->op == (gint) op && step->run_type == run_type;
}

/* Nearly every derivative ends in where (g == 0 and isnan (p), 0, p), as ir/differentiate.c explains.
 * That is one instruction in place of eight. */
static void
recognize_guard (GtPlannedStep *step, const GtPlannedStep *steps)
{
  const GtPlannedStep *both = &steps[step->operands[0]];
  const GtPlannedStep *is_zero = &steps[both->operands[0]];
  const GtPlannedStep *is_nan = &steps[both->operands[1]];

  if (is_fused_as (both, GT_OP_logical_and, step->run_type)
      && is_fused_as (is_zero, GT_OP_eq, step->run_type)
      && is_fused_as (is_nan, GT_OP_isnan, step->run_type)
      && is_plain_zero (&steps[is_zero->operands[1]]) && is_plain_zero (&steps[step->operands[1]])
      && is_nan->operands[0] == step->operands[2])
    *step = (GtPlannedStep){
      step->value, step->run_type, GT_VECTOR_GUARD, 2, { step->operands[2], is_zero->operands[0] }
    };
}

static void
drop_unused_steps (GtPlannedStep *steps, const GtPass *pass)
{
  gboolean *is_used = g_new0 (gboolean, pass->steps->len);

  for (guint i = 0; i < pass->writes->len; i++)
    is_used[gt_pass_access (pass, i)->step] = TRUE;
  for (guint index = pass->steps->len; index-- > 0;)
    {
      if (!is_used[index])
        steps[index].n_operands = 0;
      for (gint i = 0; i < steps[index].n_operands; i++)
        is_used[steps[index].operands[i]] = TRUE;
    }
  g_free (is_used);
}

GtPlannedStep *
gt_plan_steps (const GtPass *pass)
{
  GtPlannedStep *steps = g_new (GtPlannedStep, pass->steps->len);

  for (guint index = 0; index < pass->steps->len; index++)
    {
      const GtStep *source = gt_pass_step (pass, index);
      GtPlannedStep *step = &steps[index];

      *step = (GtPlannedStep){ source->value, GT_NOT_FUSED, NO_OP, source->n_operands, { 0 } };
      for (gint i = 0; i < step->n_operands; i++)
        step->operands[i] = source->operands[i];
      if (step->n_operands > 0)
        plan_step (step, steps);
      else if (source->value->kind == GT_VALUE_CONSTANT && !source->is_read)
        step->op = CONSTANT;
      if (step->op == GT_OP_where && step->run_type != GT_NOT_FUSED)
        recognize_guard (step, steps);
    }
  drop_unused_steps (steps, pass);
  return steps;
}

static GtFusedStep
fuse_binary (gint op, guint a, guint b, guint current)
{
  gboolean is_reversed = b == current && a != current;

  return (
      GtFusedStep){ is_reversed ? b : a, 1, { { op, is_reversed, (gint) (is_reversed ? a : b) } } };
}

static GtFusedStep
followed_by (GtFusedStep self, gint op, gint operand)
{
  self.code[self.length++] = (GtVectorInstruction){ op, FALSE, operand };
  return self;
}

/* With a mask m, where (m, a, b) has the bits of ((a ^ b) & m) ^ b. */
static GtFusedStep
fuse_where (const GtPlannedStep *steps, const guint *operands, guint current)
{
  gboolean starts_last = operands[2] == current;
  gint other = (gint) operands[starts_last ? 1 : 2];

  if (is_plain_zero (&steps[operands[2]]))
    return fuse_binary (GT_OP_logical_and, operands[1], operands[0], current);
  if (is_plain_zero (&steps[operands[1]]))
    return fuse_binary (GT_VECTOR_AND_NOT, operands[2], operands[0], current);
  return (GtFusedStep){ operands[starts_last ? 2 : 1],
                        3,
                        { { GT_OP_logical_xor, FALSE, other },
                          { starts_last ? GT_VECTOR_AND_NOT : GT_OP_logical_and, FALSE,
                            (gint) operands[0] },
                          { GT_OP_logical_xor, FALSE, other } } };
}

GtFusedStep
gt_fuse_step (const GtPlannedStep *steps, guint index, guint current)
{
  const GtPlannedStep *step = &steps[index];
  const guint *operands = step->operands;

  switch (step->op)
    {
    case GT_VECTOR_LOAD_U8:
    case GT_VECTOR_LOAD_F16:
    case GT_VECTOR_LOAD_BF16:
      return followed_by ((GtFusedStep){ .first = GT_NO_STEP }, step->op, (gint) operands[0]);
    /* The store that follows every such step is all that it needs. */
    case GT_VECTOR_STORE_F16:
    case GT_VECTOR_STORE_BF16:
      return (GtFusedStep){ .first = operands[0] };
    case GT_OP_where:
      return fuse_where (steps, operands, current);
    case GT_OP_clip:
      return followed_by (fuse_binary (GT_OP_maximum, operands[0], operands[1], current),
                          GT_OP_minimum, (gint) operands[2]);
    case GT_OP_abs_diff:
      return followed_by (fuse_binary (GT_OP_subtract, operands[0], operands[1], current),
                          GT_OP_abs, -1);
    default:
      return step->n_operands == 2
                 ? fuse_binary (step->op, operands[0], operands[1], current)
                 : followed_by ((GtFusedStep){ .first = operands[0] }, step->op, -1);
    }
}
