#pragma once

/* The rules of broadcasting and of dimension names. Shapes line up at their last axes, and a length of
 * 1 stretches: [3, 1] and [4] give [3, 4]. Names line up in the same way, and must agree where both axes
 * have one. */

#include "core/layout.h"

/* What the broadcast and name rules know of an operand. @names may be NULL as a whole. */
typedef struct
{
  gint rank;
  const gint64 *shape;
  const gchar *const *names;
} GtDimensions;

/* Starts @result with the shape and names that the operands broadcast to, and strides of 0. */
gboolean
gt_broadcast (GtCall *call, const GtDimensions *operands, gsize n_operands, GtLayout *result);

/* Checks that @source broadcasts to @target as that is, with no conflict of names. */
gboolean gt_check_broadcasts_to (GtCall *call, GtDimensions source, GtDimensions target);

static inline GtDimensions
gt_layout_dimensions (const GtLayout *layout)
{
  return (GtDimensions){ layout->rank, layout->shape, layout->names };
}

static inline gboolean
gt_names_conflict (const gchar *a, const gchar *b)
{
  return a != NULL && b != NULL && !g_str_equal (a, b);
}
