/* Slopes and integrals of sampled values. Samples and positions are halved before they are added or
 * subtracted, so that neither step can overflow. */

#include "ops/arrange/join.h"
#include "ops/curves/curves.h"
#include "ops/evaluate/formula.h"
#include "ops/reduce/moments.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-curves.h>

typedef struct
{
  GtCall *call;
  GTensor *values;
  /* The one distance between neighbours along @axis, or half of each, which broadcast with @values. */
  GTensor *steps;
  gint axis;
  gint64 length;
  /* That of the result. */
  GtType type;
} Samples;

static void
clear_samples (Samples *self)
{
  g_clear_object (&self->values);
  g_clear_object (&self->steps);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Samples, clear_samples)

/* Integer positions are subtracted exactly, in whichever direction doesn't wrap. */
static GTensor *
find_steps (const Samples *self, GTensor *positions)
{
  GtType own = positions->array.type;
  GtType wide = gt_type_arithmetic (self->type);
  gint64 n_steps = MAX (self->length - 1, 0);
  gint rank = self->values->array.rank;
  g_autoptr (GTensor) aligned = gt_insert_axes (
      self->call, positions,
      positions->array.rank == 1 ? GT_FIRST_AXES (rank) & ~GT_AXIS (self->axis) : 0);
  g_autoptr (GTensor) before = NULL;
  g_autoptr (GTensor) after = NULL;

  if (aligned == NULL)
    return NULL;
  if (aligned->array.rank != rank || aligned->array.shape[self->axis] != self->length)
    return gt_fail_null (self->call, SHAPE, "positions of shape %s don't match axis %d of shape %s",
                         GT_SHAPE (&positions->array), self->axis, GT_SHAPE (&self->values->array));
  gt_check_broadcasts_to (self->call, gt_tensor_dimensions (aligned),
                          gt_tensor_dimensions (self->values));
  before = gt_slice (self->call, aligned, self->axis, 0, n_steps, 1);
  after = gt_slice (self->call, aligned, self->axis, self->length - n_steps, n_steps, 1);
  return GT_COMPUTE (
      self->call,
      "where(b >= a, wide(ui64(b) - ui64(a)), -wide(ui64(a) - ui64(b))) * 0.5 if are_whole"
      " else wide(b) * 0.5 - wide(a) * 0.5",
      GT_TENSOR ("a", before), GT_TENSOR ("b", after),
      GT_FLAG ("are_whole", !gt_type_is (own, GT_INEXACT)),
      GT_TYPE ("wide", gt_type_is (own, GT_COMPLEX) ? wide : gt_type_real (wide)));
}

static Samples
read_samples (GtCall *call, GTensor *values, GTensor *spacing, gint axis)
{
  Samples self = { call, g_object_ref (values), .axis = axis, .length = values->array.shape[axis],
                   .type = gt_promote_with (gt_type_average (values->array.type), spacing) };

  self.steps = spacing == NULL            ? gt_literal (GT_INT64 (1))
               : spacing->array.rank == 0 ? g_object_ref (spacing)
                                          : find_steps (&self, spacing);
  return self;
}

/* Computes @formula for @count runs of @width neighbouring samples, of which the first starts at @first.
 * The samples of a run are a, b and c, and the steps between them are h1 and h2. Those are `unit` times
 * half the distances. */
static GTensor *
compute_on_runs (const Samples *self, const gchar *formula, gint width, gint64 first, gint64 count)
{
  GtType wide = gt_type_arithmetic (self->type);
  GTensor *parts[5] = { NULL };
  gboolean is_even;
  GTensor *result;

  if (self->steps == NULL || self->call->failed)
    return NULL;
  is_even = self->steps->array.rank == 0;
  for (gint i = 0; i < width; i++)
    parts[i] = gt_slice (self->call, self->values, self->axis, count > 0 ? first + i : 0, count, 1);
  for (gint i = 0; i < width - 1; i++)
    parts[3 + i] = is_even ? g_object_ref (self->steps)
                           : gt_slice (self->call, self->steps, self->axis,
                                       count > 0 ? first + i : 0, count, 1);
  result = GT_COMPUTE (
      self->call, formula, GT_CONVERTED ("a", parts[0], wide), GT_CONVERTED ("b", parts[1], wide),
      GT_CONVERTED ("c", parts[2], wide), GT_TENSOR ("h1", parts[3]), GT_TENSOR ("h2", parts[4]),
      GT_FLAG ("is_even", is_even), GT_CONSTANT ("unit", GT_INT64 (is_even ? 2 : 1)),
      GT_REDUCTION ("total", GT_REDUCE_SUM, GT_AXIS (self->axis), FALSE),
      GT_TYPE (GT_OUTPUT_TYPE, self->type));
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_clear_object (&parts[i]);
  return result;
}

/* The slope of the parabola through three samples is a mix of the slopes of its two chords. */
#define CHORDS                                                                                     \
  "s1 = (b * 0.5 - a * 0.5) / h1; s2 = (c * 0.5 - b * 0.5) / h2\n"                                 \
  "w1 = 0.5 if is_even else h1 / (h1 + h2); w2 = 0.5 if is_even else h2 / (h1 + h2)\n"

GT_DECLARE (gradient,
            ((tensor, self), (tensor, spacing, NULL), (axis, axis, -1), (integer, edge_order, 1)))
{
  static const gchar chord[] = "(b * 0.5 - a * 0.5) / h1 * unit";
  static const gchar even_middle[] = "(c * 0.5 - a * 0.5) / h1";
  static const gchar middle[] = CHORDS "(s1 * w2 + s2 * w1) * unit";
  static const gchar start[] = CHORDS "(s1 + (s1 - s2) * w1) * unit";
  static const gchar end[] = CHORDS "(s2 + (s2 - s1) * w2) * unit";
  g_auto (Samples) samples = read_samples (call, self, spacing, axis);
  gint width = edge_order == 1 ? 2 : 3;
  g_autoptr (GTensor) first = NULL;
  g_autoptr (GTensor) inner = NULL;
  g_autoptr (GTensor) last = NULL;

  if (edge_order != 1 && edge_order != 2)
    return gt_fail_null (call, INVALID_ARGUMENT, "the edge order is 1 or 2, not %" G_GINT64_FORMAT,
                         edge_order);
  if (samples.length < width)
    return gt_fail_null (call, SHAPE, "needs at least %d samples along axis %d of shape %s", width,
                         axis, GT_SHAPE (&self->array));
  gt_replace (&samples.values, gt_measure_from_least (call, self, GT_AXIS (axis)));
  first = compute_on_runs (&samples, width == 2 ? chord : start, width, 0, 1);
  inner =
      compute_on_runs (&samples, spacing == NULL || spacing->array.rank == 0 ? even_middle : middle,
                       3, 0, samples.length - 2);
  last = compute_on_runs (&samples, width == 2 ? chord : end, width, samples.length - width, 1);
  return gt_concat (call, (GTensor *[]){ first, inner, last }, 3, axis);
}

/**
 * gtensor_gradient:
 * @self: samples of a function
 * @spacing: (nullable): the distance between samples, or %NULL for 1; or their positions, as a vector
 *   or with the rank of @self
 * @axis: the axis; a negative one counts from the end
 * @edge_order: 1 to take the slope at each end from two samples, or 2 to take it from three
 * @error: return location for a #GError, or %NULL
 *
 * Estimates the slope at each sample along an axis, from the parabola through it and its neighbours.
 * For the derivatives of a calculation, see gtensor_gradients() instead.
 *
 * Returns: (transfer full): the slopes, with the shape of @self, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_gradient (GTensor *self, GTensor *spacing, gint axis, gint64 edge_order, GError **error)
{
  return GT_INVOKE (gradient, self, spacing, axis, edge_order);
}

GT_DECLARE (trapezoid, ((tensor, self), (tensor, spacing, NULL), (axis, axis, -1)))
{
  g_auto (Samples) samples = read_samples (call, self, spacing, axis);

  return compute_on_runs (&samples, "total((a * 0.5 + b * 0.5) * h1) * (2 / unit)", 2, 0,
                          MAX (samples.length - 1, 0));
}

/**
 * gtensor_trapezoid:
 * @self: samples of a function
 * @spacing: (nullable): the distance between samples, or %NULL for 1; or their positions, as a vector
 *   or with the rank of @self
 * @axis: the axis; a negative one counts from the end
 * @error: return location for a #GError, or %NULL
 *
 * Integrates along an axis by the trapezoidal rule. Where the positions fall, the area counts as
 * negative. Fewer than two samples give 0.
 *
 * Returns: (transfer full): the integrals, without that axis, or %NULL on error
 *
 * Since: 1.1
 */
GTensor *
gtensor_trapezoid (GTensor *self, GTensor *spacing, gint axis, GError **error)
{
  return GT_INVOKE (trapezoid, self, spacing, axis);
}
