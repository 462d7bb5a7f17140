#pragma once

/* Formulas that serve every float type and choice of axes, and that may bring their own
 * derivatives. Words in capitals are filled in before the text is parsed:
 *
 *   WIDE(x)    casts to the type that arithmetic is done in. Every input goes through it first, or
 *              the numbers beside a half type would be rounded to that.
 *   RESULT(x)  casts to the type of the result
 *   LARGEST    is the largest finite value of the wide type
 *   FAR        is a power of two that brings the ends of its range near enough to 1 to square in f64
 *   NARROW     is whether the wide type is f32
 *   AXES       is the options of a reduction along the function's axes, which keeps them
 *   TOTAL(x)   is a loss's mean or sum, or the losses themselves
 *   BROADCAST  is, in a derivative, the options of a sum back to the shape of its input */

#include "ops/evaluate/formula.h"

#define GT_MAX_DERIVATIVES 3
#define GT_MAX_READS 4

/* Starts an elementwise derivative, which must be 0 where g is, even for an x of NaN. */
#define GT_IGNORE_UNUSED_NAN "x = where(g == 0 and isnan(x), 0, WIDE(x));"

typedef struct
{
  GtType type;
  GtText axes;
  const gchar *total;
  /* For a recipe with derivatives, a kernel for the value. It gives NULL for inputs that it lacks. */
  GTensor *(*shortcut) (GtCall *call, const GtNamed *inputs);
  /* Set by the backward pass. */
  GtText broadcast;
} GtWording;

typedef struct
{
  const gchar *value;
  /* The gradients of the first inputs, given that of the result, g. With none, the value is
   * differentiated like any formula. These in turn always are, which gives the higher orders. */
  const gchar *derivatives[GT_MAX_DERIVATIVES];
  /* The inputs that the derivatives read, and "out" if they read the result. */
  const gchar *reads[GT_MAX_READS];

} GtRecipe;

GTensor *
gt_follow (GtCall *call, const GtRecipe *recipe, const GtWording *wording, const GtNamed *inputs);

#define GT_FOLLOW(call, recipe, wording, ...)                                                      \
  gt_follow (call, recipe, wording, (const GtNamed[]){ __VA_ARGS__, { NULL, NULL } })

/* Whether it is packed, aligned f32 with at least one row, as the kernels for rows need. */
static inline gboolean
gt_suits_kernel (const GTensor *self)
{
  return self->array.type == GT_F32 && self->array.rank > 0 && gt_array_is_row_major (&self->array)
         && gt_array_is_aligned (&self->array) && gt_array_size (&self->array) > 0;
}

/* @text with its words filled in. */
gchar *gt_fill_in (const gchar *text, const GtWording *wording);
