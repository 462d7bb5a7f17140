/* Reductions, scans, sorts and the layers that work on whole rows. */

#include "exercise.h"

#define N_ROWS 11

typedef enum
{
  ROWS,
  COLUMNS,
  N_WAYS
} Way;

static GtStates
start (const GtReducer *reducer, int64_t n)
{
  GtStates states = { blank (GT_C128, n), blank (GT_C128, n) };

  reducer->start (states, n);
  return states;
}

static void
exercise_reducer (
    const GtReducer *reducer, GtReduction reduction, GtType type, int64_t n, Way way, bool is_whole)
{
  const bool is_extreme =
      reduction >= GT_REDUCE_MIN && reduction <= GT_REDUCE_NANMAX && reduction != GT_REDUCE_NANSUM;
  const int64_t n_states = way == COLUMNS ? n : N_ROWS;
  const int64_t n_taken = way == COLUMNS ? N_ROWS : n;
  GtTake take = way == COLUMNS ? reducer->take_columns : reducer->take_rows;
  GtStates states, later;

  begin (is_extreme ? "extreme" : "total", type, n);
  states = start (reducer, n_states);
  later = start (reducer, n_states);
  for (int64_t i = 0; i < 3; i++)
    {
      GtGrid block = rows_of (draw (type, N_ROWS * n,
                                    !is_extreme || is_whole ? WHOLE
                                    : i == 1                ? AWKWARD
                                                            : FINITE),
                              type, n);

      take (i < 2 ? states : later, &block, N_ROWS, n, i % 2 * n_taken);
    }
  reducer->merge (states, later, n_states, 2 * n_taken, n_taken);
  if (reducer->finish != NULL)
    reducer->finish (states, n_states, 3 * n_taken);
  /* An extreme may be either zero. */
  check (states.values, reducer->result, n_states,
         reduction == GT_REDUCE_VARIANCE || reduction == GT_REDUCE_DEVIATION ? 64 : 0.25);
}

static void
exercise_scans (GtType type, int64_t n)
{
  const GtType total = type == GT_BOOL ? GT_I64 : gt_type_widest (type);

  for (int variant = 0; variant < 2 * GT_N_REDUCTIONS; variant++)
    {
      const int reduction = variant / 2;
      const bool is_along_rows = variant & 1;
      const GtType wide = reduction == GT_REDUCE_MIN || reduction == GT_REDUCE_MAX ? type : total;
      const GtType written = type == GT_F32 ? GT_F32 : wide;
      GtGrid in, out;
      GtStates states;

      if (kernels.reduce.scan[reduction][type] == NULL || (is_along_rows && n > GT_SCAN_RUN))
        continue;
      begin ("scan", type, n);
      in = rows_of (draw (type, N_ROWS * n, WHOLE), type, n);
      out = rows_of (blank (written, N_ROWS * n), written, n);
      states = (GtStates){ draw (wide, n, WHOLE), blank (GT_C128, n) };
      memset (states.extras, 0, n * gt_type_size (GT_C128));
      if (is_along_rows)
        kernels.reduce.scan_rows[reduction][type](states, &out, &in, N_ROWS, n);
      else
        kernels.reduce.scan[reduction][type](states, &out, &in, N_ROWS, n, true);
      check_blank (out.data, written, N_ROWS * n, 0.25);
    }
}

static int
never (void)
{
  return 0;
}

static void
exercise_order (GtType type, int64_t n, bool has_positions, bool descending)
{
  const bool is_wide = gt_type_size (type) == 8;
  const GtType key_type = is_wide ? GT_I64 : GT_I32;
  const GtCoder *coder = &kernels.sort.coders[type];
  const GtKeyPasses *passes = &kernels.sort.passes[is_wide];
  const GtOrder order = { type, descending, never };
  GtSorting sorting = { .order = &order, .last = n };
  int64_t ends[2] = { INT64_MAX, INT64_MIN };
  void *elements, *sorted, *places;
  unsigned lost;

  begin ("sort", type, n);
  elements = draw (type, n, AWKWARD);
  sorted = blank (type, n);
  sorting.keys = blank (key_type, n);
  sorting.spare = blank (key_type, n);
  lost = coder->encode (&order, sorting.keys, elements, n);
  passes->measure (sorting.keys, n, ends);
  check (ends, GT_I64, 2, 0);
  places = blank (GT_I64, n);
  if (has_positions)
    passes->tag[true](places, sorting.keys, 1, n, 0, (GtTagging){ ends[0], 20, 16 });
  else
    kernels.sort.quicksorts[is_wide].find_below (places, sorting.keys, n, 1, 0);
  check_blank (places, GT_I64, n, 0);

  kernels.sort.quicksorts[is_wide].sort (&sorting, &(GtKeyRange){ .end = n });
  check_blank (sorting.keys, key_type, n, 0);
  coder->decode (&order, sorted, sorting.keys, n);
  for (GtLost kind = GT_LOST_ZEROS; kind <= GT_LOST_NANS; kind++)
    if (lost & kind)
      coder->restore (&order, sorted, 0, n, elements, n, kind);
  check_blank (sorted, type, n, 0);
  if (descending || kernels.sort.search[type] == NULL)
    return;
  places = blank (GT_I64, n);
  kernels.sort.search[type](places, sorted, n, draw (type, n, AWKWARD), n, has_positions);
  check_blank (places, GT_I64, n, 0);
}

/* @n numbers a little above @least. */
static char *
make_near (GtType type, int64_t n, double least)
{
  void *data = blank (type, n);

  for (int64_t i = 0; i < n; i++)
    if (type == GT_F32)
      ((float *) data)[i] = (float) (least + (double) (i % 7) / 23);
    else
      ((double *) data)[i] = least + (double) (i % 7) / 23;
  return data;
}

/* Runs a pass along one lane of @n, or across a vector's worth of lanes. The operands are such that no
 * pass cancels. */
static void
exercise_pass (GtPassName pass, unsigned uses, GtType type, int64_t n, bool is_across)
{
  static const double least[GT_N_LAYER_ARRAYS] = { 0, 0.6, -0.8, 1, 2, 2, 2, 2 };
  static GtLanes lanes = { .settings.numbers = { 0.5, 2 } };
  const int64_t width = kernels.layers.vector_size / gt_type_size (type);
  const int64_t length = is_across ? n * width : n;
  double totals[2 * 16] = { 0 };
  float narrow_totals[2 * 16];
  GtSweep sweep = { .lanes = &lanes,
                    .n_items = 1,
                    .n_steps = length / width,
                    .n_left_over = length % width,
                    .totals = totals,
                    .totals_pitch = 16,
                    .is_across = is_across,
                    .starts = true };

  if (length < width)
    return;
  begin ("layer", type, n);
  for (int i = 0; i < GT_N_COEFFICIENTS; i++)
    for (int64_t lane = 0; lane < width; lane++)
      lanes.values[i][lane] = i == 0 ? 1 : 0.125;
  for (int i = 0; i < GT_N_LAYER_ARRAYS; i++)
    sweep.arrays[i] =
        (GtSweptArray){ make_near (type, length, least[i]), 0, kernels.layers.vector_size, 0 };
  kernels.layers.passes[type == GT_F64][pass](&sweep);
  if (uses & GT_USES (OUT))
    check_blank (sweep.arrays[GT_LAYER_OUT].data, type, length, 16);
  for (int i = 0; i < COUNT (totals); i++)
    narrow_totals[i] = (float) totals[i];
  if (uses & GT_PASS_TOTALS)
    check (type == GT_F32 ? (void *) narrow_totals : totals, type, COUNT (totals), 16);
}

static void
exercise_layers (int64_t n)
{
  for (int variant = 0; variant < 4; variant++)
    {
#define EXERCISE_PASS(name, uses)                                                                  \
  exercise_pass (GT_PASS_##name, uses, variant & 1 ? GT_F64 : GT_F32, n, variant & 2);
      GT_EACH_PASS (EXERCISE_PASS)
    }
}

static void
exercise_type (GtType type, int64_t n)
{
  /* SSE2 has no reducers or scans of f16. Those of bf16 stand in, on numbers that both types hold. */
  const bool is_f16 = type == GT_F16;
  const GtType read =
      is_f16 && kernels.reduce.converting[GT_REDUCE_SUM][GT_F16].start == NULL ? GT_BF16 : type;

  for (GtReduction reduction = 0; reduction < GT_N_REDUCTIONS; reduction++)
    for (Way way = 0; way < N_WAYS; way++)
      {
        const GtReducer *plain = &kernels.reduce.reducers[reduction][read];
        const GtReducer *converting = &kernels.reduce.converting[reduction][read];

        if (plain->start != NULL)
          exercise_reducer (plain, reduction, read, n, way, is_f16);
        if (converting->start != NULL)
          exercise_reducer (converting, reduction, read, n, way, is_f16);
      }
  exercise_scans (read, n);
  for (int variant = 0; variant < 4 && kernels.sort.coders[type].encode != NULL; variant++)
    exercise_order (type, n, variant & 1, variant & 2);
}

void
exercise_along_axes (int64_t n)
{
  for (GtType type = 0; type < GT_N_TYPES; type++)
    exercise_type (type, n);
  exercise_layers (n);
}
