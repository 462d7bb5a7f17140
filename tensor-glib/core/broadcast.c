/* Broadcasts shapes and merges dimension names. */

#include "core/broadcast.h"

/* Shapes align at their last axes. */
static gint64
length_at (const GtDimensions *operand, gint rank, gint axis)
{
  gint own = axis - (rank - operand->rank);

  return own < 0 ? 1 : operand->shape[own];
}

static const gchar *
name_at (const GtDimensions *operand, gint rank, gint axis)
{
  gint own = axis - (rank - operand->rank);

  return own < 0 || operand->names == NULL ? NULL : operand->names[own];
}

static gboolean
merge_names (GtCall *call, const GtDimensions *operands, gsize n_operands, GtLayout *result)
{
  for (gint axis = 0; axis < result->rank; axis++)
    {
      const GtDimensions *giver = operands;

      for (const GtDimensions *next = operands; next < operands + n_operands; next++)
        {
          const gchar *name = name_at (next, result->rank, axis);

          if (gt_names_conflict (result->names[axis], name))
            return gt_fail (call, NAME,
                            "dimension names %s and %s don't match (axis %d: '%s' and '%s')",
                            GT_NAMES (giver->names, giver->rank),
                            GT_NAMES (next->names, next->rank), axis, result->names[axis], name);
          if (name != NULL)
            {
              result->names[axis] = name;
              giver = next;
            }
        }
    }
  return gt_check_unique_names (call, result);
}

static gboolean
merge_lengths (GtCall *call, const GtDimensions *operands, gsize n_operands, GtLayout *result)
{
  for (gint axis = 0; axis < result->rank; axis++)
    {
      const GtDimensions *giver = operands;

      for (const GtDimensions *next = operands; next < operands + n_operands; next++)
        {
          gint64 length = length_at (next, result->rank, axis);

          if (length == 1)
            continue;
          if (result->shape[axis] != 1 && result->shape[axis] != length)
            return gt_fail (call, SHAPE,
                            "shapes %s and %s don't broadcast (axis %d: %" G_GINT64_FORMAT
                            " and %" G_GINT64_FORMAT ")",
                            GT_SHAPE (giver), GT_SHAPE (next), axis, result->shape[axis], length);
          result->shape[axis] = length;
          giver = next;
        }
    }
  return TRUE;
}

static gboolean
are_alike (const GtDimensions *operands, gsize n_operands)
{
  for (const GtDimensions *next = operands; next < operands + n_operands; next++)
    {
      if (next->names != NULL || (next->rank != operands->rank && next->rank != 0))
        return FALSE;
      for (gint axis = 0; axis < next->rank; axis++)
        if (next->shape[axis] != operands->shape[axis])
          return FALSE;
    }
  return TRUE;
}

gboolean
gt_broadcast (GtCall *call, const GtDimensions *operands, gsize n_operands, GtLayout *result)
{
  gboolean has_names = FALSE;

  gt_layout_init (result, 0);
  if (n_operands == 0)
    return TRUE;
  if (are_alike (operands, n_operands))
    {
      for (gint axis = 0; axis < operands->rank; axis++)
        gt_layout_append (result, operands->shape[axis], 0, NULL);
      return TRUE;
    }
  for (gsize i = 0; i < n_operands; i++)
    {
      has_names |= operands[i].names != NULL;
      while (result->rank < operands[i].rank)
        gt_layout_append (result, 1, 0, NULL);
    }
  /* Names go first: where both are wrong, they say more about the mistake than lengths do. */
  return (!has_names || merge_names (call, operands, n_operands, result))
         && merge_lengths (call, operands, n_operands, result);
}

gboolean
gt_check_broadcasts_to (GtCall *call, GtDimensions source, GtDimensions target)
{
  GtLayout merged;

  if (source.rank > target.rank)
    return gt_fail (call, SHAPE, "shape %s has more dimensions than the target's, %s",
                    GT_SHAPE (&source), GT_SHAPE (&target));
  if (!gt_broadcast (call, (GtDimensions[]){ source, target }, 2, &merged))
    return FALSE;
  for (gint axis = 0; axis < merged.rank; axis++)
    if (merged.shape[axis] != target.shape[axis])
      return gt_fail (call, SHAPE,
                      "shape %s doesn't broadcast to %s (axis %d: %" G_GINT64_FORMAT
                      " and %" G_GINT64_FORMAT ")",
                      GT_SHAPE (&source), GT_SHAPE (&target), axis, merged.shape[axis],
                      target.shape[axis]);
  return TRUE;
}
