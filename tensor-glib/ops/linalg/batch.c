#include "ops/linalg/batch.h"

#include "core/promotion.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/views/views.h"

/* LAPACK counts its workspace, which is up to four times a matrix, in 32 bits. */
#define MAX_ELEMENTS ((gint64) 500000000)

gboolean
gt_batch_init (GtBatch *self, GtCall *call, GTensor *input, gboolean needs_square)
{
  gint rank = input->array.rank - 2;

  *self =
      (GtBatch){ .call = call, .input = input, .result_type = gt_type_inexact (input->array.type) };
  self->type = gt_type_arithmetic (self->result_type);
  if (!gt_check_matrices (call, input))
    return FALSE;
  gt_layout_init_tensor (&self->layout, input, ~GT_FIRST_AXES (rank));
  self->n_rows = input->array.shape[rank];
  self->n_columns = input->array.shape[rank + 1];
  self->row_name = gt_tensor_name (input, rank);
  self->column_name = gt_tensor_name (input, rank + 1);
  return !needs_square || self->n_rows == self->n_columns
         || gt_fail (call, SHAPE, "needs square matrices, not shape %s", GT_SHAPE (&input->array));
}

GTensor *
gt_batch_add_sides (GtBatch *self, GTensor *sides)
{
  GtCall *call = self->call;
  g_autoptr (GTensor) matrices = gt_append_axes (call, sides, sides->array.rank == 1);
  GtLayout own = self->layout;
  GtDimensions theirs;

  if (!gt_check_matrices (call, matrices))
    return NULL;
  self->sides = sides;
  theirs = gt_tensor_dimensions (sides);
  theirs.rank = matrices->array.rank - 2;
  if (theirs.shape[theirs.rank] != self->n_rows)
    return gt_fail_null (call, SHAPE,
                         "right-hand sides of shape %s don't have the %" G_GINT64_FORMAT
                         " rows of shape %s",
                         GT_SHAPE (&sides->array), self->n_rows, GT_SHAPE (&self->input->array));
  if (gt_names_conflict (self->row_name, gt_tensor_name (sides, theirs.rank)))
    return gt_fail_null (call, NAME, "the rows are named both '%s' and '%s'", self->row_name,
                         sides->names[theirs.rank]);
  gt_broadcast (call, (GtDimensions[]){ gt_layout_dimensions (&own), theirs }, 2, &self->layout);
  self->result_type = gt_type_inexact (gt_promote (self->input->array.type, sides->array.type));
  self->type = gt_type_arithmetic (self->result_type);
  return gt_batch_copy (self, matrices);
}

GtAxes
gt_batch_drop_repeats (GtBatch *self)
{
  const GtArray *input = &self->input->array;
  GtAxes repeated = 0;

  for (gint axis = 0; axis < self->layout.rank; axis++)
    {
      gint own = axis - (self->layout.rank - (input->rank - 2));

      if (self->layout.shape[axis] > 1 && (own < 0 || input->shape[own] == 1))
        {
          repeated |= GT_AXIS (axis);
          self->layout.shape[axis] = 1;
        }
    }
  return repeated;
}

GTensor *
gt_batch_allocate (const GtBatch *self, GtType type, gint64 n_rows, gint64 n_columns)
{
  GtLayout layout;

  if (n_rows > 0 && n_columns > MAX_ELEMENTS / n_rows)
    return gt_fail_null (self->call, LIMIT,
                         "a matrix of %" G_GINT64_FORMAT " by %" G_GINT64_FORMAT
                         " is beyond LAPACK's limit of %" G_GINT64_FORMAT " elements",
                         n_rows, n_columns, MAX_ELEMENTS);

  /* These strides only give the order: the batch outermost, and the rows innermost. */
  gt_layout_init (&layout, 0);
  for (gint axis = 0; axis < self->layout.rank; axis++)
    gt_layout_append (&layout, self->layout.shape[axis], 3, NULL);
  if (n_rows >= 0)
    gt_layout_append (&layout, n_rows, 1, NULL);
  if (n_columns >= 0)
    gt_layout_append (&layout, n_columns, 2, NULL);
  return gt_allocate (self->call, self->input, type, &layout);
}

GTensor *
gt_batch_copy (const GtBatch *self, GTensor *matrices)
{
  const gint64 *end;
  GTensor *copy;

  if (!gt_check_matrices (self->call, matrices))
    return NULL;
  end = matrices->array.shape + matrices->array.rank;
  copy = gt_batch_allocate (self, self->type, end[-2], end[-1]);
  GT_UNRECORDED (gt_assign (self->call, copy, matrices));
  return gt_finish (self->call, copy);
}

GTensor *
gt_batch_identity (const GtBatch *self, gint64 n_rows, gint64 n_columns)
{
  GTensor *identity = gt_batch_allocate (self, self->type, n_rows, n_columns);
  g_autoptr (GTensor) diagonal = gt_diagonal (self->call, identity, 0, -2, -1);

  gt_fill (self->call, identity, &GT_INT64 (0));
  gt_fill (self->call, diagonal, &GT_INT64 (1));
  return gt_finish (self->call, identity);
}

GTensor *
gt_batch_allocate_basis (const GtBatch *self, gint64 n_rows, gint64 n_columns)
{
  return self->n_rows == 0 || self->n_columns == 0
             ? gt_batch_identity (self, n_rows, n_columns)
             : gt_batch_allocate (self, self->type, n_rows, n_columns);
}

static void
report_culprit (const GtBatch *self, GtFactorization factorization, gint64 culprit)
{
  const gchar *fault = factorization == GT_FACTOR_SOLVE      ? "is singular"
                       : factorization == GT_FACTOR_CHOLESKY ? "is not positive definite"
                                                             : "didn't converge";
  gint64 indices[GT_MAX_RANK];

  for (gint axis = self->layout.rank - 1; axis >= 0; axis--)
    {
      indices[axis] = culprit % self->layout.shape[axis];
      culprit /= self->layout.shape[axis];
    }
  if (self->layout.rank == 0)
    gt_report (self->call, GTENSOR_ERROR_LINEAR_ALGEBRA, "the matrix %s", fault);
  else
    gt_report (self->call, GTENSOR_ERROR_LINEAR_ALGEBRA, "matrix %s of the batch %s",
               GT_LIST (indices, self->layout.rank), fault);
}

void
gt_batch_factor (const GtBatch *self, GtFactorization factorization, GTensor *const *operands)
{
  gint rank = self->layout.rank;
  gint64 shapes[4][3];
  gint64 strides[4][3];
  GtArray arrays[4];
  gint64 culprit = 0;
  GtFactorParameters parameters = { factorization, 0, &culprit };

  if (!gt_check_usable (self->call, operands[0]) || gt_array_size (&operands[0]->array) == 0)
    return;
  /* The job sees the batch as one axis, and a vector or a number as a matrix. */
  for (gint i = 0; operands[i] != NULL; i++, parameters.n_operands++)
    {
      const GtArray *array = &operands[i]->array;

      shapes[i][0] = gt_product (array->shape, rank);
      shapes[i][1] = array->rank > rank ? array->shape[rank] : 1;
      shapes[i][2] = array->rank > rank + 1 ? array->shape[rank + 1] : 1;
      strides[i][1] = gt_type_size (array->type);
      strides[i][2] = strides[i][1] * shapes[i][1];
      strides[i][0] = strides[i][2] * shapes[i][2];
      arrays[i] = (GtArray){ array->storage, 0, array->type, 3, shapes[i], strides[i] };
    }
  if (!gt_backend (self->input)->run (self->call, &(GtJob){ "factor", arrays, NULL, &parameters }))
    report_culprit (self, factorization, culprit);
}

GTensor *
gt_batch_present (const GtBatch *self,
                  GTensor *result,
                  const gchar *row_name,
                  const gchar *column_name)
{
  g_autoptr (GTensor) packed = NULL;
  GtLayout layout;
  GtType type;

  if (!gt_check_usable (self->call, result))
    return NULL;
  type = result->array.type;
  if (gt_type_is (type, GT_REAL))
    type = gt_type_real (self->result_type);
  else if (gt_type_is (type, GT_COMPLEX) && gt_type_is (self->result_type, GT_COMPLEX))
    type = self->result_type;
  packed = gt_as_packed (self->call, result, type);
  if (packed == NULL)
    return NULL;
  gt_layout_init_tensor (&layout, packed, 0);
  for (gint axis = 0; axis < layout.rank; axis++)
    layout.names[axis] = axis < self->layout.rank    ? self->layout.names[axis]
                         : axis == self->layout.rank ? row_name
                                                     : column_name;
  result = gt_check_unique_names (self->call, &layout) ? gt_tensor_view (packed, &layout) : NULL;
  if (!gt_is_tracked (result))
    GT_RECORD (self->call, NULL, result, self->input, self->sides);
  return result;
}

GTensor *
gt_batch_present_solution (const GtBatch *self, GTensor *solution)
{
  gint last = !self->call->failed ? self->sides->array.rank - 1 : 0;
  g_autoptr (GTensor) shaped =
      gt_drop_axes (self->call, solution, last == 0 ? GT_AXIS (self->layout.rank + 1) : 0);

  return shaped != NULL ? gt_batch_present (self, shaped, self->column_name,
                                            gt_tensor_name (self->sides, last))
                        : NULL;
}

void
gt_batch_record (const GtBatch *self, const GtRule *rule, GTensor *const *results, gsize n_results)
{
  GtRecord *record = gt_record (self->call, rule, &self->input, 1, results, n_results);

  gt_record_save (record, self->input);
  for (gsize i = 0; i < n_results; i++)
    gt_record_save (record, results[i]);
}

GTensor *
gt_batch_svd (const GtBatch *self, gboolean is_full, GTensor **u, GTensor **vh)
{
  gint64 n_values = MIN (self->n_rows, self->n_columns);
  /* Tall matrices are the quicker. The transpose has the same values, and exchanges the vectors. */
  gboolean is_wide = self->n_rows < self->n_columns;
  gint64 height = MAX (self->n_rows, self->n_columns);
  g_autoptr (GTensor) tall =
      is_wide ? gt_swap_last_axes (self->call, self->input) : g_object_ref (self->input);
  g_autoptr (GTensor) a = gt_batch_copy (self, tall);
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;
  GTensor *values = gt_batch_allocate (self, gt_type_real (self->type), n_values, -1);

  if (u != NULL)
    {
      left = gt_batch_allocate_basis (self, height, is_full ? height : n_values);
      right = gt_batch_allocate_basis (self, n_values, n_values);
    }
  gt_batch_factor (self, GT_FACTOR_SVD, (GTensor *[]){ a, values, left, right, NULL });
  if (u != NULL)
    {
      *u = is_wide ? gt_swap_last_axes (self->call, right) : g_steal_pointer (&left);
      *vh = is_wide ? gt_swap_last_axes (self->call, left) : g_steal_pointer (&right);
    }
  return gt_finish (self->call, values);
}

GTensor *
gt_adjoint (GtCall *call, GTensor *self)
{
  GTensor *result = gt_swap_last_axes (call, self);

  if (result != NULL && gt_type_is (result->array.type, GT_COMPLEX))
    gt_replace (&result, gt_unary (call, GT_OP_conj, result));
  return result;
}
