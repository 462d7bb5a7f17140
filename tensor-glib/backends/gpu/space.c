#include "backends/gpu/space.h"

/* The last workgroup may count some way past the end. */
#define MAX_NARROW ((gint64) G_MAXINT32 - (1 << 16))

static gboolean
continues_last (const GtSpace *self, gint axis)
{
  const GtOperands *operands = &self->operands;

  for (guint i = 0; i < operands->n_arrays; i++)
    if ((guint64) gt_space_stride (self, i, self->rank - 1)
        != (guint64) gt_array_broadcast_stride (&operands->arrays[i], operands->rank, axis)
               * operands->shape[axis])
      return FALSE;
  return TRUE;
}

void
gt_space_init (GtSpace *self, GtOperands operands, GtAxes axes, const gint64 *weights)
{
  gint order[GT_MAX_RANK];

  if (weights != NULL)
    gt_sort_axes (weights, operands.rank, order);

  self->operands = operands;
  self->size = 1;
  self->rank = 0;
  for (gint i = 0; i < operands.rank; i++)
    {
      gint axis = weights != NULL ? order[i] : i;

      if (!(axes & GT_AXIS (axis)) || operands.shape[axis] == 1)
        continue;
      if (self->rank == 0 || !continues_last (self, axis))
        self->lengths[self->rank++] = 1;
      self->lengths[self->rank - 1] *= operands.shape[axis];
      self->axes[self->rank - 1] = axis;
      self->size *= operands.shape[axis];
    }
}

void
gt_weigh_axes (GtOperands operands, guint first, guint end, gint64 *weights)
{
  for (gint axis = 0; axis < operands.rank; axis++)
    {
      weights[axis] = 0;
      for (guint i = first; i < end; i++)
        weights[axis] =
            MAX (weights[axis],
                 ABS (gt_array_broadcast_stride (&operands.arrays[i], operands.rank, axis)));
    }
}

gboolean
gt_operands_are_wide (GtOperands operands)
{
  GtSpan span;

  for (guint i = 0; i < operands.n_arrays; i++)
    if (!gt_array_get_span (&operands.arrays[i], &span) || span.size > MAX_NARROW)
      return TRUE;
  return gt_product (operands.shape, operands.rank) > MAX_NARROW;
}
