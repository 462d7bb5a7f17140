#pragma once

/* A window that slides over the last two axes of images, as in convolution and pooling. */

#include "core/array.h"

/* Tap k of output i reads element i * stride + k * dilation - padding. Any outside the image is
 * padding, so the number of outputs is up to the caller, and the padding may be negative. */
typedef struct
{
  gint64 size;
  gint64 stride;
  gint64 padding;
  gint64 dilation;
} GtSlide;

typedef enum
{
  GT_SLIDE_FILTER, /* maps = filters * images + extra, a bias for each map */
  GT_SLIDE_CORRELATE, /* filters = maps * images, as parts along one more axis in front, to be summed */
  GT_SLIDE_MAXIMUM, /* maps = the greatest of each window; extra, in i64, is the byte offset of that in its image */
} GtSlideKind;

/* Images are [batch, groups * inputs, height, width], maps [batch, groups * outputs, rows, columns],
 * and filters [groups * outputs, inputs, window's height, window's width]. All are f32 or all f64,
 * aligned and not empty, and row-major but for maps that are written. @extra may be NULL. */
typedef struct
{
  GtSlideKind kind;
  GtSlide axes[2];
  gint64 n_groups;
  const GtArray *images;
  const GtArray *maps;
  const GtArray *filters;
  const GtArray *extra;
} GtSliding;

/* Along each axis, output i lies at start + i * step, kept within the image, and is interpolated from
 * the two elements around that. The transposed map shares each sample out to those two instead. */
typedef struct
{
  gdouble starts[2];
  gdouble steps[2];
  gboolean is_transposed;
} GtSampling;

/* Taps this far apart read the same elements, for outputs that are @shift apart. */
static inline gint64
gt_slide_period (const GtSlide *self, gint64 *shift)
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
