#pragma once

/* Evenly spaced values, for other operations to build on. */

#include "core/tensor.h"

/* @length values from @start in steps of @step, which are both i64, f64 or c128. */
GTensor *gt_ramp (GtCall *call,
                  GTensorDevice *device,
                  GtType type,
                  gint64 length,
                  GTensorScalar start,
                  GTensorScalar step);

/* An i64 tensor with the shape, names and device of @model, which counts from 0 in row-major order. */
GTensor *gt_flat_indices (GtCall *call, GTensor *model);

/* Fails for a finite @value that would become infinite in @type, and for any whose whole part an
 * integer type can't hold. */
gboolean gt_check_in_range (GtCall *call, gdouble value, GtType type);

/* Evenly spaced values of a float or complex @type. */
GTensor *gt_linspace (GtCall *call,
                      GTensorDevice *device,
                      GtType type,
                      double _Complex start,
                      double _Complex stop,
                      gint64 n_values,
                      gboolean endpoint);

/* How many of @start, @start + @step and so on come before @stop. */
static inline guint64
gt_range_length (gint64 start, gint64 stop, gint64 step)
{
  if (step > 0)
    return stop > start ? ((guint64) stop - start - 1) / step + 1 : 0;
  return stop < start ? ((guint64) start - stop - 1) / -(guint64) step + 1 : 0;
}
