/* Decides what goes into fused runs (elementwise/kernels/fused-run.h).
 *
 * The difficulty is truth values. A kernel keeps one in a byte, and a fused run in a mask as wide
 * as a float, and neither can read the other's. So in where (a < b, a, 0) both steps are fused, but
 * if a < b is also an output, which must be bytes, then neither is. */

#include "backends/cpu/graph/fusion.h"

static gboolean
is_fusable (const GtValue *value)
{
#define CASE(name) case GT_OP_##name:
  switch (value->kind == GT_VALUE_APPLY ? value->code : GT_N_OPS)
    {
      GT_EACH_FUSED_UNARY (CASE)
      GT_EACH_FUSED_BINARY (CASE)
    case GT_OP_where:
      return TRUE;
    case GT_OP_exp:
      return value->type == GT_F32;
    default:
      return FALSE;
    }
}

static gboolean
widens_bytes (const GtValue *value)
{
  return value->kind == GT_VALUE_CAST && value->type == GT_F32 && value->operands[0]->type == GT_U8;
}

static gboolean
is_truth (const GtPass *pass, guint index)
{
  return gt_pass_step (pass, index)->value->type == GT_BOOL;
}

/* The type that a step would be fused in: that of its last operand, or if that operand is a mask,
 * the type of the values that were compared. */
static GtType
propose_type (const GtPass *pass, const GtStep *step, const GtType *types)
{
  guint last;
  GtType type;

  if (step->n_operands > 0 && widens_bytes (step->value))
    return GT_F32;
  if (step->n_operands == 0 || !is_fusable (step->value))
    return GT_NOT_FUSED;
  last = step->operands[step->n_operands - 1];
  type = gt_pass_step (pass, last)->value->type;
  if (type == GT_BOOL && gt_operations[step->value->code].kinds == GT_BOOLEAN)
    return types[last];
  return gt_type_is (type, GT_REAL) ? type : GT_NOT_FUSED;
}

static guint
find_group (guint *groups, guint step)
{
  while (groups[step] != step)
    step = groups[step] = groups[groups[step]];
  return step;
}

GtType *
gt_find_fused_types (const GtPass *pass)
{
  guint n_steps = pass->steps->len;
  GtType *types = g_new (GtType, n_steps);
  /* A union-find forest of the steps that pass truth values to each other. Either all of a group
   * are fused in one type, or none is. */
  guint *groups = g_new (guint, n_steps);

  for (guint index = 0; index < n_steps; index++)
    {
      types[index] = propose_type (pass, gt_pass_step (pass, index), types);
      groups[index] = index;
    }
  for (guint i = 0; i < pass->writes->len; i++)
    if (is_truth (pass, gt_pass_access (pass, i)->step))
      types[gt_pass_access (pass, i)->step] = GT_NOT_FUSED;

  for (guint index = 0; index < n_steps; index++)
    for (gint i = 0; i < gt_pass_step (pass, index)->n_operands; i++)
      {
        guint operand = gt_pass_step (pass, index)->operands[i];
        guint own = find_group (groups, index);
        guint other = find_group (groups, operand);

        if (!is_truth (pass, operand))
          continue;
        groups[other] = own;
        types[own] = types[own] == types[other] ? types[own] : GT_NOT_FUSED;
      }
  for (guint index = 0; index < n_steps; index++)
    types[index] = types[find_group (groups, index)];
  g_free (groups);
  return types;
}

static gboolean
is_plain_zero (const GtPass *pass, guint index)
{
  const GtStep *step = gt_pass_step (pass, index);

  return step->value->kind == GT_VALUE_CONSTANT && !step->is_read
         && step->value->constant.uint64 == 0;
}

static GtFusedStep
fuse_binary (gint op, guint a, guint b, guint current)
{
  gboolean is_reversed = b == current && a != current;

  return (
      GtFusedStep){ is_reversed ? b : a, 1, { { op, is_reversed, (gint) (is_reversed ? a : b) } } };
}

/* With a mask m, where (m, a, b) has the bits of ((a ^ b) & m) ^ b. */
static GtFusedStep
fuse_where (const GtPass *pass, const guint *operands, guint current)
{
  gboolean starts_last = operands[2] == current;
  gint other = (gint) operands[starts_last ? 1 : 2];

  if (is_plain_zero (pass, operands[2]))
    return fuse_binary (GT_OP_logical_and, operands[1], operands[0], current);
  if (is_plain_zero (pass, operands[1]))
    return fuse_binary (GT_VECTOR_AND_NOT, operands[2], operands[0], current);
  return (GtFusedStep){ operands[starts_last ? 2 : 1],
                        3,
                        { { GT_OP_logical_xor, FALSE, other },
                          { starts_last ? GT_VECTOR_AND_NOT : GT_OP_logical_and, FALSE,
                            (gint) operands[0] },
                          { GT_OP_logical_xor, FALSE, other } } };
}

GtFusedStep
gt_fuse_step (const GtPass *pass, guint index, guint current)
{
  const GtStep *step = gt_pass_step (pass, index);

  if (widens_bytes (step->value))
    return (GtFusedStep){ GT_NO_STEP,
                          1,
                          { { GT_VECTOR_LOAD_BYTES, FALSE, (gint) step->operands[0] } } };
  if (step->n_operands == 1)
    return (GtFusedStep){ step->operands[0], 1, { { step->value->code, FALSE, -1 } } };
  if (step->n_operands == 2)
    return fuse_binary (step->value->code, step->operands[0], step->operands[1], current);
  return fuse_where (pass, step->operands, current);
}
