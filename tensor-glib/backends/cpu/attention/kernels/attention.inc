/* The kernels of attention for one type. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/ragged.inc"
#include "backends/cpu/kernels/real-lanes.inc"

/* Steps on single vectors. */
#include "backends/cpu/attention/kernels/vector-steps.inc"

/* The kernels, which are made of those. */
#include "backends/cpu/attention/kernels/products.inc"
#include "backends/cpu/attention/kernels/rows.inc"
#include "backends/cpu/attention/kernels/weights.inc"

static const GtAttentionSteps NAME (steps) = {
  .width = WIDTH,
  .multiply = NAME (multiply),
  .dot_rows = NAME (dot_rows),
  .dot_columns = NAME (dot_columns),
  .weigh = NAME (weigh),
  .differentiate = NAME (differentiate),
  .hide_later = NAME (hide_later),
  .blend = NAME (blend),
  .scale_rows = NAME (scale_rows),
  .is_moderate = NAME (is_moderate),
  .survey_flags = survey_flags,
  .survey_biases = NAME (survey_biases),
  .flags_to_biases = NAME (flags_to_biases),
  .words_to_factors = NAME (words_to_factors),
};
