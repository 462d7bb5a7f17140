/* Kernels for GELU and layer normalization in f32. They follow the formulas in nn/, which are slower. */

#include "backends/cpu/kernels/loops.h"
#include "backends/cpu/kernels/stream.h"
#include "backends/cpu/kernels/widening.h"
#include "backends/cpu/layers/kernels/table.h"
#include "core/math/definitions.h"

#define BLOCK_LENGTH 256

/* Up to here exp (-a * a / 2) is a normal number, and from the second on it is 0. */
#define NORMAL_BELL 13.0f
#define NO_BELL 40.0f

/* @a is the magnitude of x. The chance that a standard normal number exceeds a is @bell times a
 * polynomial in t: the same one as in nn/activations.c. */
GT_INLINE float
gelu (float x, float a, float bell)
{
  static const double coefficients[] = { -0.0634559956, 0.206461003,  -0.140295067, 0.175434396,
                                         0.0376033909,  0.0975177343, 0.0928126187, 0.0939218598 };
  float t = 4.25f / (a + 4.25f);
  float fit = (float) coefficients[0];

#pragma GCC unroll 8
  for (int i = 1; i < 8; i++)
    fit = GT_MULADD_F32 (fit, t, (float) coefficients[i]);
  return (x > 0 ? x : 0) - fit * (t * a * bell);
}

/* One loop would be too long for the processor to overlap its iterations. */
GT_INLINE void
gelu_block (float *out, const float *x, int64_t n)
{
  float bells[BLOCK_LENGTH];
  uint32_t largest = 0;

  for (int64_t i = 0; i < n; i++)
    {
      largest = gt_maximum_U32 (largest, gt_bits_F32 (x[i]) & INT32_MAX);
      bells[i] = gt_exp_normal (x[i] * x[i] * -0.5f);
    }
  if (largest <= gt_bits_F32 (NORMAL_BELL))
    {
      GT_EACH_ELEMENT (gelu (x[i], fabsf (x[i]), bells[i]));
    }
  else
    {
      GT_EACH_ELEMENT (
          gelu (x[i], gt_minimum_F32 (fabsf (x[i]), NO_BELL), gt_exp_F32 (x[i] * x[i] * -0.5f)));
    }
}

static void
run_gelu (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const float *x = inputs[0];

  for (int64_t i = 0; i < n; i += BLOCK_LENGTH)
    {
      for (int64_t line = 0; line < BLOCK_LENGTH; line += 16)
        __builtin_prefetch (x + i + BLOCK_LENGTH + line);
      gelu_block ((float *) out + i, x + i, n - i < BLOCK_LENGTH ? n - i : BLOCK_LENGTH);
    }
}

typedef float Vector __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (4), may_alias));
#define WIDTH ((int64_t) (GT_VECTOR_SIZE / sizeof (float)))

/* The centre is taken away in two parts, since one would be rounded as coarsely as x is large. */
#define NORMALIZED(Type, i)                                                                        \
  ((*(const Type *) (x + (i)) - high - low) * scale                                                \
       * *(const Type *) (weight + ((i) &weight_mask))                                             \
   + *(const Type *) (bias + ((i) &bias_mask)))

/* An absent weight or bias is one vector of ones or zeros, and has a mask of 0 for its indices. */
GT_INLINE void
normalize_masked (
    const GtNormalization *job, float *out, const float *x, int64_t weight_mask, int64_t bias_mask)
{
  const Vector zeros = { 0 };
  const Vector ones = zeros + 1;
  const float *weight = weight_mask != 0 ? job->weight : (const float *) &ones;
  const float *bias = bias_mask != 0 ? job->bias : (const float *) &zeros;
  const int64_t n = job->n;
  const bool streams = job->streams;
  GtMoments moments = gt_measure_run (x, n);
  double centre = moments.origin + moments.mean;
  double wide_scale = 1 / sqrt (moments.squares / (double) n + job->epsilon);
  float scale = (float) wide_scale;
  float high = (float) centre;
  float low = (float) (centre - high);
  int64_t i = 0;

  /* Far from 1, the scale may be out of the range of f32, and so may a distance from the centre. */
  if (wide_scale < 0x1p-64 || wide_scale > 0x1p64)
    for (; i < n; i++)
      out[i] =
          (float) ((x[i] - moments.origin - moments.mean) * wide_scale) * weight[i & weight_mask]
          + bias[i & bias_mask];
  for (; i + WIDTH <= n; i += WIDTH)
    {
      __builtin_prefetch (x + 2 * n + i, 0, 2);
      if (streams)
        gt_stream_vector (out + i, (GtBits) NORMALIZED (Vector, i));
      else
        *(Vector *) (out + i) = NORMALIZED (Vector, i);
    }
  for (; i < n; i++)
    out[i] = NORMALIZED (float, i);
}

/* The usual case gets a copy of the loops in which the masks cost nothing. */
static void
normalize_row (const GtNormalization *job, float *out, const float *x)
{
  if (job->weight != NULL && job->bias != NULL)
    normalize_masked (job, out, x, -1, -1);
  else
    normalize_masked (job, out, x, job->weight != NULL ? -1 : 0, job->bias != NULL ? -1 : 0);
}

GT_KERNEL_FILE (layers, GtLayersKernels)
{
  kernels->gelu = run_gelu;
  kernels->normalize_row = normalize_row;
}
