/* The softmax of nn/softmax.c, for packed rows of f32. Short rows are taken a block at a time, with
 * each row's numbers repeated along it, so that the loops over elements needn't know where rows end. */

#include "backends/cpu/kernels/loops.h"
#include "backends/cpu/layers/kernels/table.h"
#include "core/math/definitions.h"

#include <float.h>

#define BLOCK_LENGTH 2048
#define MAX_ROWS 256
#define CHUNK_LENGTH 256

/* Exponentials are kept this many powers of two too large. All are then normal numbers, and the
 * one that stands for everything below LEAST_EXPONENT still becomes 0 in the end. */
#define LIFT 64
#define LIFTED_ONE 0x1p64
#define LEAST_EXPONENT (-105.0f)

typedef float Vector __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (4), may_alias));
#define WIDTH ((int64_t) (GT_VECTOR_SIZE / sizeof (float)))

static GtReducer maximum;
static GtReducer sum;

static void
fold_rows (const GtReducer *reducer, void *results, const float *x, int64_t n_rows, int64_t n)
{
  const GtStates states = { results, NULL };

  reducer->start (states, n_rows);
  for (int64_t first = 0; first < n; first += GT_REDUCE_RUN)
    reducer->take_rows (states,
                        &(GtGrid){ (char *) (x + first), n * (int64_t) sizeof *x, sizeof *x },
                        n_rows, gt_minimum_I64 (n - first, GT_REDUCE_RUN), first);
}

/* It writes up to a vector too many. */
GT_INLINE void
repeat_each (float *out, const float *values, int64_t n_values, int64_t n_times)
{
  for (int64_t i = 0; i < n_values; i++, out += n_times)
    {
      const Vector copies = values[i] - (Vector){ 0 };

      for (int64_t j = 0; j < n_times; j += WIDTH)
        *(Vector *) (out + j) = copies;
    }
}

/* The first comparison makes 0 of inf - inf. The second is of bits, or GCC would tangle the two. */
GT_INLINE float
lifted_exp (float shifted)
{
  uint32_t bits =
      gt_minimum_U32 (gt_bits_F32 (shifted < 0 ? shifted : 0), gt_bits_F32 (LEAST_EXPONENT));
  float rounded;
  float mantissa = gt_exp_mantissa (gt_from_bits_F32 (bits), &rounded);

  return gt_from_bits_F32 (gt_bits_F32 (mantissa) + ((gt_bits_F32 (rounded) + LIFT) << 23));
}

/* @out may be @x. */
static void
run_block (float *out, const float *x, int64_t n_rows, int64_t n)
{
  const int64_t length = n_rows * n;
  const int64_t n_copies = n_rows > 1 ? n : CHUNK_LENGTH;
  _Alignas(64) float copies[BLOCK_LENGTH + WIDTH];
  float tops[MAX_ROWS];
  float factors[MAX_ROWS];
  double totals[MAX_ROWS];

  fold_rows (&maximum, tops, x, n_rows, n);
  for (int64_t row = 0; row < n_rows; row++)
    tops[row] = gt_maximum_F32 (tops[row], -FLT_MAX);
  repeat_each (copies, tops, n_rows, n_copies);
  for (int64_t first = 0; first < length; first += CHUNK_LENGTH)
    {
      const float *top = copies + (n_rows > 1 ? first : 0);
      const int64_t end = gt_minimum_I64 (length - first, CHUNK_LENGTH);

      /* This loop is the long one, so the next block arrives meanwhile. */
      for (int64_t line = 0; line < CHUNK_LENGTH; line += 16)
        {
          __builtin_prefetch (x + length + first + line, 0, 2);
          __builtin_prefetch (out + length + first + line, 1, 2);
        }
      GT_INDEPENDENT
      for (int64_t i = 0; i < end; i++)
        out[first + i] = lifted_exp (x[first + i] - top[i]);
    }

  fold_rows (&sum, totals, out, n_rows, n);
  for (int64_t row = 0; row < n_rows; row++)
    factors[row] =
        tops[row] == tops[row] ? (float) (1 / gt_maximum_F64 (totals[row], LIFTED_ONE)) : NAN;
  repeat_each (copies, factors, n_rows, n_copies);
  for (int64_t first = 0; first < length; first += CHUNK_LENGTH)
    {
      const float *factor = copies + (n_rows > 1 ? first : 0);
      const int64_t end = gt_minimum_I64 (length - first, CHUNK_LENGTH);

      for (int64_t i = 0; i < end; i++)
        out[first + i] *= factor[i];
    }
}

static void
run_softmax (float *out, const float *x, int64_t n_rows, int64_t n)
{
  int64_t height = gt_maximum_I64 (gt_minimum_I64 (BLOCK_LENGTH / n, MAX_ROWS), 1);

  for (int64_t row = 0; row < n_rows; row += height)
    run_block (out + row * n, x + row * n, gt_minimum_I64 (n_rows - row, height), n);
}

/* The caller reads @value whatever the condition, so its loop needs no branch. */
GT_INLINE float
keep_if (uint8_t is_allowed, float value)
{
  return is_allowed ? value : -INFINITY;
}

/* @bias and @allowed may each be NULL, and @bias may be @out. */
static void
mask_row (float *out, const float *x, const float *bias, const uint8_t *allowed, int64_t n)
{
  if (bias != NULL)
    {
      GT_EACH_ELEMENT (x[i] + bias[i]);
      x = out;
    }
  if (allowed != NULL)
    {
      GT_EACH_ELEMENT (keep_if (allowed[i], x[i]));
    }
}

GT_KERNEL_FILE (softmax, GtLayersKernels)
{
  maximum = kernels->reduce->reducers[GT_REDUCE_MAX][GT_F32];
  sum = kernels->reduce->reducers[GT_REDUCE_SUM][GT_F32];
  kernels->softmax = run_softmax;
  kernels->mask_row = mask_row;
}
