/* Sorting along an axis, and searching a sorted vector. */

#include "ops/sort/sort.h"

#include "backends/jobs.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/data/list.h"
#include "ops/data/literal.h"
#include "ops/data/transfer.h"
#include "ops/elementwise/apply.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-sort.h>

/**
 * SECTION:gtensor-sort
 * @title: Order and sets
 * @short_description: Sorting, searching and distinct elements
 *
 * Sorts are stable and never quadratic. In either direction NaN comes last, and -0 equals 0.
 * Complex numbers are ordered by their real parts, and then by their imaginary ones.
 */

/* Gives the @n elements from place @first on. With @wants_values FALSE, it may give NULL. */
static GTensor *
sort_reals (GtCall *call,
            GTensor *self,
            const GtSortParameters *sorting,
            gint64 n,
            gboolean wants_values,
            GTensor **positions)
{
  GTensor *values = NULL;
  GtLayout layout;

  gt_layout_init_row_major (&layout, self, 0);
  layout.shape[sorting->axis] = n;
  if (wants_values || !self->device->is_cpu)
    values = gt_allocate (call, self, self->array.type, &layout);
  if (positions != NULL)
    *positions = gt_allocate (call, self, GT_I64, &layout);
  if (!call->failed)
    gt_run_primitive (call, gt_backend (self),
                      &(GtJob){ "sort",
                                GT_ARRAYS (values != NULL ? values->array : GT_NO_ARRAY,
                                           positions != NULL ? (*positions)->array : GT_NO_ARRAY),
                                &self->array, sorting });
  return values;
}

static GTensor *
argsort_reals (GtCall *call, GTensor *self, gint axis, gboolean descending)
{
  GTensor *values = NULL;
  GTensor *positions = NULL;

  if (gt_check_usable (call, self))
    values = sort_reals (call, self, &(GtSortParameters){ axis, descending, 0 },
                         self->array.shape[axis], FALSE, &positions);
  g_clear_object (&values);
  return gt_finish (call, positions);
}

/* A stable sort by the real parts, after a stable sort by the imaginary ones. A number with NaN in
 * either part counts as NaN in both. */
static GTensor *
argsort_complex (GtCall *call, GTensor *self, gint axis, gboolean descending)
{
  g_autoptr (GTensor) nan = gt_literal (GT_DOUBLE (NAN));
  g_autoptr (GTensor) is_nan = gt_unary (call, GT_OP_isnan, self);
  g_autoptr (GTensor) order = NULL;

  for (gint pass = 0; pass < 2; pass++)
    {
      g_autoptr (GTensor) keys = gt_unary (call, pass == 0 ? GT_OP_imag : GT_OP_real, self);
      g_autoptr (GTensor) moves = NULL;

      gt_replace (&keys, gt_ternary (call, GT_OP_where, is_nan, nan, keys));
      if (pass > 0)
        gt_replace (&keys, gt_take_along_axis (call, keys, order, axis));
      moves = argsort_reals (call, keys, axis, descending);
      gt_replace (&order, pass > 0 ? gt_take_along_axis (call, order, moves, axis)
                                   : g_steal_pointer (&moves));
    }
  return g_steal_pointer (&order);
}

GT_DECLARE (argsort, ((tensor, self), (axis, axis, -1), (flag, descending, FALSE)))
{
  return gt_type_is (self->array.type, GT_COMPLEX)
             ? GT_UNRECORDED (argsort_complex (call, self, axis, descending))
             : argsort_reals (call, self, axis, descending);
}

GTensor *
gt_argsort (GtCall *call, GTensor *self, gint axis, gboolean descending)
{
  return invoke_argsort (call, self, axis, descending);
}

GTensor *
gt_sort (GtCall *call,
         GTensor *self,
         gint axis,
         gboolean descending,
         gint64 first,
         gint64 n,
         GTensor **positions)
{
  g_autoptr (GTensor) order = NULL;
  GTensor *values = NULL;

  if (!gt_check_usable (call, self))
    return NULL;
  axis = gt_axis_from_start (axis, self->array.rank);
  n = n >= 0 ? n : self->array.shape[axis];
  if (gt_type_is (self->array.type, GT_COMPLEX))
    {
      order = argsort_complex (call, self, axis, descending);
      gt_replace (&order, gt_slice (call, order, axis, first, n, 1));
    }
  else
    values = sort_reals (call, self, &(GtSortParameters){ axis, descending, first }, n,
                         !gt_is_tracked (self),
                         positions != NULL || gt_is_tracked (self) ? &order : NULL);
  /* Where a gradient is needed, gathering the values again records it. */
  if (values == NULL || gt_is_tracked (self))
    gt_replace (&values, gt_take_along_axis (call, self, order, axis));
  gt_give (call, positions, order);
  return gt_finish (call, values);
}

/* Integer @values were @converted to the type of the sorted vector to find their @places. A value that
 * wrapped in that conversion is beyond the type's range, so its place is an end of the vector. */
static GTensor *
place_wrapped (GtCall *call, GTensor *places, GTensor *values, GTensor *converted, gint64 length)
{
  g_autoptr (GTensor) end = gt_literal (GT_INT64 (length));
  g_autoptr (GTensor) is_above = gt_binary (call, GT_OP_gt, values, converted);
  g_autoptr (GTensor) is_not_below = gt_binary (call, GT_OP_ge, values, converted);
  g_autoptr (GTensor) capped = gt_ternary (call, GT_OP_where, is_above, end, places);

  return gt_binary (call, GT_OP_multiply, capped, is_not_below);
}

GTensor *
gt_search (GtCall *call, GTensor *sorted, GTensor *values, gboolean after_equals)
{
  g_autoptr (GTensor) packed = NULL;
  g_autoptr (GTensor) converted = NULL;
  gboolean are_integers;
  GTensor *places;
  GtType type;

  if (!gt_check_vector (call, sorted) || !gt_check_usable (call, values)
      || !gt_check_device (call, sorted->device, values))
    return NULL;
  are_integers =
      gt_type_is (sorted->array.type, GT_INTEGER) && gt_type_is (values->array.type, GT_INTEGER);
  type = are_integers ? sorted->array.type : gt_result_type ((GTensor *[]){ sorted, values }, 2);
  /* As in a comparison, a literal mustn't be rounded to zero or to an infinity. */
  if (values->is_literal && gt_is_lost_in (gt_literal_value (values), type))
    type = GT_F64;
  packed = gt_as_packed (call, sorted, gt_type_arithmetic (type));
  converted = gt_as_type (call, values, values->is_literal ? type : gt_type_arithmetic (type));
  gt_replace (&converted, gt_as_type (call, converted, gt_type_arithmetic (type)));

  gt_replace (&converted, gt_on_device (call, converted, sorted->device));
  places = gt_allocate_like (call, converted, GT_I64);
  if (places != NULL)
    gt_run_primitive (call, gt_backend (places),
                      &(GtJob){ "search", &places->array,
                                GT_ARRAYS (packed->array, converted->array), &after_equals });
  if (are_integers && values->array.type != type)
    gt_replace (&places, place_wrapped (call, places, values, converted, sorted->array.shape[0]));
  return gt_finish (call, places);
}

GT_DECLARE (sort, ((tensor, self), (axis, axis, -1), (flag, descending, FALSE)))
{
  return gt_sort (call, self, axis, descending, 0, -1, NULL);
}

/**
 * gtensor_sort:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @descending: whether the greatest comes first
 * @error: return location for a #GError, or %NULL
 *
 * Sorts each lane along an axis.
 *
 * Returns: (transfer full): the sorted copy, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_sort (GTensor *self, gint axis, gboolean descending, GError **error)
{
  return GT_INVOKE (sort, self, axis, descending);
}

/**
 * gtensor_argsort:
 * @self: a #GTensor
 * @axis: the axis; a negative one counts from the end
 * @descending: whether the greatest comes first
 * @error: return location for a #GError, or %NULL
 *
 * Finds the order that gtensor_sort() would give. Equal elements keep theirs, in either direction.
 *
 * Returns: (transfer full): the i64 indices, for gtensor_take_along_axis(), or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_argsort (GTensor *self, gint axis, gboolean descending, GError **error)
{
  return GT_INVOKE (argsort, self, axis, descending);
}

GT_DECLARE (top_k,
            ((tensor, self),
             (integer, k),
             (axis, axis, -1),
             (flag, largest, TRUE),
             (result, indices, NULL)))
{
  if (k < 0 || k > self->array.shape[axis])
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "can't take %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT " elements along axis %d",
               k, self->array.shape[axis], axis);
  return gt_sort (call, self, axis, largest, 0, k, indices);
}

/**
 * gtensor_top_k:
 * @self: a #GTensor
 * @k: how many, at most the length of @axis
 * @axis: the axis; a negative one counts from the end
 * @largest: whether to take the greatest elements, or else the least
 * @indices: (out) (optional) (transfer full): their i64 indices along @axis
 * @error: return location for a #GError, or %NULL
 *
 * Gives the first @k elements of each sorted lane, without sorting the rest.
 *
 * Returns: (transfer full): the elements, the best first, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_top_k (
    GTensor *self, gint64 k, gint axis, gboolean largest, GTensor **indices, GError **error)
{
  return GT_INVOKE (top_k, self, k, axis, largest, indices);
}

GT_DECLARE (searchsorted,
            ((tensor, self), (tensor, values), (choice, side, GTENSOR_SEARCH_SIDE_LEFT)))
{
  gt_check_choice (call, "side", side, GTENSOR_SEARCH_SIDE_RIGHT);
  return gt_search (call, self, values, side == GTENSOR_SEARCH_SIDE_RIGHT);
}

/**
 * gtensor_searchsorted:
 * @self: a vector in rising order
 * @values: the values to place, in any shape
 * @side: where a value goes among its equals
 * @error: return location for a #GError, or %NULL
 *
 * Finds where each value could be inserted to keep the order.
 *
 * Returns: (transfer full): i64 indices, in the shape of @values, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_searchsorted (GTensor *self, GTensor *values, GTensorSearchSide side, GError **error)
{
  return GT_INVOKE (searchsorted, self, values, side);
}
