/* The passes of layer, RMS and batch normalization, which follow nn/normalization.c. y is the result's
 * gradient, and unless a pass says otherwise, the positions have the weight and the bias. */

/* The unit is a power of two, so its product is exact. */
GT_INLINE VECTOR
NAME (normal_form) (VECTOR x, const VECTOR *coefficients)
{
  VECTOR distance = MULADD (x, coefficients[GT_LANE_UNIT], -coefficients[GT_LANE_HIGH]);

  return (EITHER (distance - coefficients[GT_LANE_LOW], distance)) * coefficients[GT_LANE_SCALE];
}

#define NORMAL NAME (normal_form) (visit->x, visit->coefficients)

/* Sums the distances from an origin, and their squares. The first time, the origin is 0 and the unit
 * is 1. The squares of f32 are never out of range in f64, so its unit stays so. */
PASS (sum_deviations)
{
  FOR_UNROLLED (part, N_PARTS)
    visit->wide_terms[part] = NAME (widen) (visit->x, part);
#if BITS == 64
  visit->wide_terms[0] = MULADD (visit->x, COEFFICIENT (UNIT), -visit->origin[0]);
#else
  if (__builtin_expect (NAME (vary) (visit->is_repeat), 0))
    FOR_UNROLLED (part, N_PARTS)
      visit->wide_terms[part] -= visit->origin[part];
#endif
}

PASS (normalize) { visit->out = MULADD (NORMAL, visit->positions[0], visit->positions[1]); }

/* The weight and the bias are the lane's own. */
PASS (normalize_channels)
{
  visit->out = MULADD (NORMAL, COEFFICIENT (WEIGHT), COEFFICIENT (BIAS));
}

PASS (sum_slopes)
{
  visit->terms[0] = visit->y * visit->positions[0];
  visit->terms[1] = visit->terms[0] * NORMAL;
}

/* The weight is either the positions' or the lane's, and the other is 1. */
PASS (normalize_backward)
{
  VECTOR centred = visit->y * visit->positions[0] - COEFFICIENT (MEAN_SLOPE);

  visit->out = MULADD (NORMAL, -COEFFICIENT (MEAN_PRODUCT), centred) * COEFFICIENT (WEIGHT)
               * COEFFICIENT (SCALE) * COEFFICIENT (UNIT);
}

/* This runs across the lanes that were normalized, so their coefficients are its positions. */
PASS (sum_parameter_slopes)
{
  visit->terms[0] = visit->y;
  visit->terms[1] = visit->y * NAME (normal_form) (visit->x, visit->positions);
}
