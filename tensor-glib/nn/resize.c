/* Bilinear resizing. It is offered to the back end as the job "resample". If that declines, each axis
 * is resized in turn, by gathering the two neighbours of each new pixel. */

#include "nn/windows.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/evaluate/formula.h"
#include "ops/indexing/indexing.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-convolution.h>

static void backward_resample (const GtBackward *step);

/* Data: the GtSampling. */
static const GtRule resample_rule = { backward_resample, FALSE };

static gboolean
offer_resample (GtCall *call, GTensor *images, GTensor *result, const GtSampling *sampling)
{
  return result != NULL && gt_array_size (&images->array) > 0
         && gt_backend (images)->run (
             call, &(GtJob){ "resample", &result->array, &images->array, sampling });
}

/* Gives NULL with no error if the back end declines. */
static GTensor *
try_resample (GtCall *call, GTensor *images, const gint64 *shape, const GtSampling *sampling)
{
  g_autoptr (GTensor) result = gt_allocate_like_images (call, images, images->array.type, shape);

  while (!offer_resample (call, images, result, sampling))
    {
      if (call->failed || gt_array_is_row_major (&result->array))
        return NULL;
      g_clear_object (&result);
      result = gt_allocate_images (call, images, images->array.type, shape);
    }
  gt_record_copy_data (GT_RECORD (call, &resample_rule, result, images), sampling,
                       sizeof *sampling);
  return g_steal_pointer (&result);
}

/* Resampling is linear, so it and its transpose are each other's derivatives. */
static void
backward_resample (const GtBackward *step)
{
  GtSampling sampling = *(const GtSampling *) step->record->data;

  sampling.is_transposed = !sampling.is_transposed;
  step->results[0] = try_resample (step->call, step->gradients[0],
                                   gt_record_input (step->record, 0)->shape, &sampling);
}

/* Resizes one of the last two axes of @images, on any device. */
static GTensor *
interpolate (GtCall *call, GTensor *images, gint axis, gint64 length, const GtSampling *sampling)
{
  g_autoptr (GTensor) places = NULL;
  g_autoptr (GTensor) before = NULL;
  g_autoptr (GTensor) after = NULL;
  /* For each new pixel: the indices of its two neighbours, and the later one's share. */
  GTensor *found[3] = { NULL };

  if (call->failed || images->array.shape[axis] == length)
    return call->failed ? NULL : g_object_ref (images);
  gt_allow_f64_temporaries (call, images->device, images->array.type);
  places = gt_ramp (call, images->device, GT_F64, length, GT_DOUBLE (sampling->starts[axis - 2]),
                    GT_DOUBLE (sampling->steps[axis - 2]));
  gt_compute_all (call, "at = clip(places, 0, last); i64(floor(at)), i64(ceil(at)), at - floor(at)",
                  GT_NAMED (GT_TENSOR ("places", places),
                            GT_NUMBER ("last", (gdouble) images->array.shape[axis] - 1)),
                  found);

  before = gt_take (call, images, found[0], axis);
  after = gt_take (call, images, found[1], axis);
  gt_replace (&places, gt_as_type (call, found[2], images->array.type));
  gt_replace (&places, gt_append_axes (call, places, 3 - axis));
  for (gsize i = 0; i < G_N_ELEMENTS (found); i++)
    g_clear_object (&found[i]);
  return GT_COMPUTE (call, "before * (1 - share) + after * share", GT_TENSOR ("before", before),
                     GT_TENSOR ("after", after), GT_TENSOR ("share", places));
}

/* The type of @images is one to do arithmetic in. */
static GTensor *
resize (GtCall *call, GTensor *images, const gint64 lengths[2], gboolean aligns_corners)
{
  const gint64 *old = images->array.shape;
  /* Columns are dearer to gather than rows, so they are done while there are the fewest rows. */
  gint first = lengths[0] > old[2];
  GtSampling sampling = { 0 };
  GTensor *result;

  for (gint i = 0; i < 2; i++)
    {
      gint64 margin = aligns_corners ? 1 : 0;

      sampling.steps[i] = (gdouble) (old[2 + i] - margin) / (gdouble) MAX (lengths[i] - margin, 1);
      sampling.starts[i] = aligns_corners ? 0 : (sampling.steps[i] - 1) / 2;
    }
  result = try_resample (call, images, (const gint64[]){ old[0], old[1], lengths[0], lengths[1] },
                         &sampling);
  if (result != NULL)
    return result;
  result = interpolate (call, images, 2 + first, lengths[first], &sampling);
  gt_replace (&result, interpolate (call, result, 3 - first, lengths[1 - first], &sampling));
  return result;
}

GT_DECLARE (resize_bilinear,
            ((tensor, self), (integer, height), (integer, width), (flag, align_corners, FALSE)))
{
  g_autoptr (GTensor) images = NULL;
  const gint64 lengths[] = { height, width };
  gint rank = self->array.rank;
  GtLayout layout;

  if (!gt_check_images (call, self, 2))
    return NULL;
  gt_layout_init_images (&layout, self, 2);
  if (height < 1 || width < 1 || gt_product (layout.shape + rank - 2, 2) == 0)
    return gt_fail_null (call, SHAPE, "can't resize shape %s to %s, as an image needs pixels",
                         GT_SHAPE (&self->array), GT_LIST (lengths, 2));
  images = gt_as_images (call, self, 2);
  if (height == layout.shape[rank - 2] && width == layout.shape[rank - 1])
    gt_replace (&images, gt_astype (call, images, self->array.type));
  else
    {
      gt_replace (&images, gt_as_type (call, images, gt_type_arithmetic (self->array.type)));
      gt_replace (&images, images != NULL ? resize (call, images, lengths, align_corners) : NULL);
    }
  gt_replace (&images, gt_as_type (call, images, self->array.type));
  layout.shape[rank - 2] = height;
  layout.shape[rank - 1] = width;
  return gt_from_images (call, images, &layout, self, 2);
}

/**
 * gtensor_resize_bilinear:
 * @self: floats of shape `[batch, channels, height, width]`, or with axes of those names in any
 *   order
 * @height: the new height
 * @width: the new width
 * @align_corners: whether the centres of the corner pixels stay in place, rather than the edges of
 *   the image
 * @error: return location for a #GError, or %NULL
 *
 * Scales images, taking each new pixel from the four around it. It doesn't smooth first, so shrink
 * by more than half with gtensor_avg_pool2d().
 *
 * Returns: (transfer full): a new tensor, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_resize_bilinear (
    GTensor *self, gint64 height, gint64 width, gboolean align_corners, GError **error)
{
  return GT_INVOKE (resize_bilinear, self, height, width, align_corners);
}
