/* Cuts a job of attention into problems, and finds their operands. */

#include "backends/cpu/attention/problem.h"

#include "runtime/platform.h"
#include "runtime/pool.h"

/* A thread's working memory grows with the features. Past this many, it would outweigh the scores of
 * any but a huge problem. */
#define MAX_FEATURES 8192
/* The bytes in a row of a transposed tile. */
#define PANEL_SIZE 256

/* The length of @array along the axis that is @from_end before its end, or 1 if it has no such axis. */
static gint64
length_from_end (const GtArray *array, gint from_end)
{
  return array->rank >= from_end ? array->shape[array->rank - from_end] : 1;
}

static void
init_operand (GtAttention *self, GtRole role, const GtArray *array, gint rank)
{
  GtAttentionOperand *operand = &self->operands[role];
  gboolean has_heads = self->n_rows > self->n_queries && role != GT_KEYS && role != GT_VALUES
                       && role != GT_KEY_SLOPES && role != GT_VALUE_SLOPES;

  operand->array = array;
  if (array == NULL)
    return;
  operand->stage = gt_stage_for (array, array->type == GT_BOOL ? GT_BOOL : self->parameters->type);
  operand->head_stride = has_heads ? gt_array_broadcast_stride (array, rank, rank - 3) : 0;
  operand->row_stride = has_heads && self->n_queries == 1
                            ? operand->head_stride
                            : gt_array_broadcast_stride (array, rank, rank - 2);
  operand->column_stride = gt_array_broadcast_stride (array, rank, rank - 1);
  operand->is_evenly_spaced =
      !has_heads || operand->head_stride == self->n_queries * operand->row_stride;
}

/* Lists those of the first @n_axes of the results along which the mask's gradient @is_shared, or isn't. */
static void
list_axes (GtAttention *self, gint n_axes, gboolean is_shared)
{
  const GtArray *results = self->operands[GT_RESULTS].array;
  const GtArray *mask_slopes = self->operands[GT_MASK_SLOPES].array;

  for (gint axis = n_axes - 1; axis >= 0; axis--)
    if (results->shape[axis] > 1
        && is_shared
               == (mask_slopes != NULL && length_from_end (mask_slopes, results->rank - axis) == 1))
      {
        self->axes[self->n_axes++] = axis;
        self->n_problems *= results->shape[axis];
      }
}

gboolean
gt_attention_init (GtAttention *self,
                   const GtAttentionParameters *parameters,
                   const GtArray *const *arrays)
{
  const GtAttentionKernels *kernels = &gt_cpu_kernels ()->attention;
  const GtArray *results = arrays[GT_RESULTS];
  gboolean shares_keys =
      length_from_end (arrays[GT_KEYS], 3) == 1 && length_from_end (arrays[GT_VALUES], 3) == 1;
  gint n_axes = results->rank - (shares_keys ? 3 : 2);

  self->parameters = parameters;
  self->kernels = parameters->type == GT_F32 ? kernels->f32 : kernels->f64;
  self->size = gt_type_size (parameters->type);
  self->n_queries = length_from_end (results, 2);
  self->n_rows = self->n_queries * (shares_keys ? length_from_end (results, 3) : 1);
  self->n_keys = length_from_end (arrays[GT_KEYS], 2);
  self->n_features = length_from_end (arrays[GT_KEYS], 1);
  self->n_outputs = length_from_end (results, 1);
  if (gt_array_size (results) == 0 || gt_array_size (arrays[GT_KEYS]) == 0
      || MAX (self->n_features, self->n_outputs) > MAX_FEATURES)
    return FALSE;

  self->is_transposed = 2 * self->n_rows > self->kernels->width;
  self->panel_height = MIN (PANEL_SIZE / self->size, self->n_rows);
  self->n_panels = gt_divide_up (self->n_rows, self->panel_height);
  self->n_blocks = gt_divide_up (self->n_keys, GT_BLOCK_KEYS);
  self->headroom = self->n_keys > 1 ? 64 - __builtin_clzll (self->n_keys - 1) : 0;
  for (GtRole role = 0; role < GT_N_ROLES; role++)
    init_operand (self, role, arrays[role], results->rank);

  self->n_axes = 0;
  self->n_problems = 1;
  list_axes (self, n_axes, TRUE);
  self->n_sharing = self->n_problems;
  list_axes (self, n_axes, FALSE);
  self->may_be_cached = self->n_keys < gt_platform_cache_size () * 2 / 3 / self->n_problems
                                           / ((self->n_features + self->n_outputs) * self->size);
  return TRUE;
}

/* The rows of scores in one step along @axis of the results. That is 0 where only the values have the
 * axis, since they share the scores along it. */
static gint64
count_score_rows (const GtAttention *self, gint axis)
{
  gint rank = self->operands[GT_RESULTS].array->rank;
  gint64 n_rows = self->n_queries;

  for (gint from_end = 3;; from_end++)
    {
      gint64 length = MAX (length_from_end (self->operands[GT_QUERIES].array, from_end),
                           length_from_end (self->operands[GT_KEYS].array, from_end));

      if (from_end == rank - axis)
        return length > 1 ? n_rows : 0;
      n_rows *= length;
    }
}

void
gt_attention_find_problem (const GtAttention *self, gint64 index, GtProblem *problem)
{
  const GtArray *results = self->operands[GT_RESULTS].array;

  problem->first_score_row = 0;
  for (GtRole role = 0; role < GT_N_ROLES; role++)
    problem->data[role] =
        gt_attention_has (self, role) ? gt_array_data (self->operands[role].array) : NULL;
  for (gint i = 0; i < self->n_axes; i++)
    {
      gint axis = self->axes[i];
      gint64 place = index % results->shape[axis];

      index /= results->shape[axis];
      for (GtRole role = 0; role < GT_N_ROLES; role++)
        if (gt_attention_has (self, role))
          problem->data[role] +=
              place * gt_array_broadcast_stride (self->operands[role].array, results->rank, axis);
      if (self->parameters->dropout > 0)
        problem->first_score_row += place * count_score_rows (self, axis);
    }
}

gint64
gt_attention_find_rows (const GtAttention *self,
                        const GtProblem *problem,
                        GtRole role,
                        gint64 row,
                        gint64 n_rows,
                        GtGrid *grid)
{
  const GtAttentionOperand *operand = &self->operands[role];
  gint64 head = operand->is_evenly_spaced ? 0 : row / self->n_queries;
  gint64 query = row - head * self->n_queries;

  *grid = (GtGrid){ problem->data[role] + head * operand->head_stride + query * operand->row_stride,
                    operand->row_stride, operand->column_stride };
  return operand->is_evenly_spaced ? n_rows : MIN (n_rows, self->n_queries - query);
}

gint64
gt_attention_grain (const GtAttention *self, gint64 n_rows, gint64 n_keys)
{
  /* Past these lengths one item is plenty, and the product below can't overflow. */
  n_rows = MIN (n_rows, 4096);
  n_keys = MIN (n_keys, 4096);
  /* Eight multiplications take about as long as to read one number. */
  return gt_grain ((n_rows + n_keys + n_rows * n_keys / 8)
                   * (self->n_features + self->n_outputs + 16) * self->size);
}
