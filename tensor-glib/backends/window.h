#pragma once

/* The parameters of the jobs "window" and "resample", which work on the last two axes of images.
 *
 * In convolution and pooling, each output element is computed from a window of input pixels. One
 * position within that window is a tap. For example, with a size of 3, a stride of 2 and a padding
 * of 1, output 0 reads pixels -1 (padding), 0 and 1, and output 1 reads pixels 1, 2 and 3. */

#include "core/array.h"

/* How a window moves along one axis. Tap k of output i reads pixel
 * i * stride + k * dilation - padding. Any pixel outside the image counts as padding, so the caller
 * chooses the number of outputs, and the padding may be negative. */
typedef struct
{
  gint64 size;
  gint64 stride;
  gint64 padding;
  gint64 dilation;
} GtWindowAxis;

typedef enum
{
  /* Writes the output: the images convolved with the weight. @extra is a bias for each channel. */
  GT_WINDOW_CONVOLVE,
  /* Writes the weight's gradient to @weight, given the output's gradient in @output. The result is
   * [parts, groups * outputs, inputs, taps], and the caller sums over the parts. */
  GT_WINDOW_WEIGHT_GRADIENT,
  /* Writes the maximum of each window to the output. @extra, in i64, gets the byte offset of each
   * maximum within its image plane. There is no weight. */
  GT_WINDOW_MAX_POOL,
  /* Writes the mean of each window to the output. There is no weight, and no dilation. */
  GT_WINDOW_AVERAGE_POOL,
} GtWindowKind;

/* @images is [batch, groups * inputs, height, width], @output is [batch, groups * outputs, rows,
 * columns], and @weight is [groups * outputs, inputs, window's height, window's width]. All are f32
 * or all f64, and not empty. The images and the output may have any strides, but are aligned if the job
 * writes them. The weight and @extra, which may be NULL, are row-major and aligned. */
typedef struct
{
  GtWindowKind kind;
  GtWindowAxis axes[2];
  gint64 n_groups;
  const GtArray *images;
  const GtArray *output;
  const GtArray *weight;
  const GtArray *extra;
  /* For a convolution or an average: the job writes the images' gradient to @images, given the output's
   * in @output. A back end that takes an average also takes its transpose. */
  gboolean is_transposed;
  /* Whether the padding counts among the elements of an average. */
  gboolean counts_padding;
  /* A hint that the operands have been widened from bf16. */
  gboolean has_bf16_values;
} GtWindowParameters;

/* So many channels fill enough of a SIMD vector to be worth keeping innermost in memory. */
#define GT_MANY_CHANNELS 8

/* Along each axis, output i lies at start + i * step, kept within the image, and is interpolated from
 * the two pixels around that place. The transposed map, which is the gradient, instead shares each
 * sample out to those two pixels. */
typedef struct
{
  gdouble starts[2];
  gdouble steps[2];
  gboolean is_transposed;
} GtSampling;

/* Gives the least p such that tap k + p of output i reads the same element as tap k of output
 * i + @shift. With a stride of 2 and no dilation, for example, p is 2 and @shift is 1. */
static inline gint64
gt_window_period (const GtWindowAxis *self, gint64 *shift)
{
  gint64 divisor = self->stride;

  for (gint64 rest = self->dilation; rest != 0;)
    {
      gint64 next = divisor % rest;

      divisor = rest;
      rest = next;
    }
  *shift = self->dilation / divisor;
  return self->stride / divisor;
}

/* The first pixel within the image that a window reads, if its first tap is at @position. */
static inline gint64
gt_window_first_inside (const GtWindowAxis *self, gint64 position)
{
  return position >= 0 ? position : self->dilation - 1 - (-position - 1) % self->dilation;
}

/* A power of two that keeps the sum of a window in range, and unlike 1 / size is exact. */
static inline gdouble
gt_window_share (const GtWindowAxis axes[2])
{
  gdouble share = 1;

  for (gint axis = 0; axis < 2; axis++)
    for (gint64 rest = axes[axis].size - 1; rest > 0; rest /= 2)
      share /= 2;
  return share;
}
