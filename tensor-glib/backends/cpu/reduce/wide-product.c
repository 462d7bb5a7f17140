/* The retry of a product, which looks at the size of the value after every factor. */

#include "backends/cpu/reduce/wide-product.h"

#include "backends/cpu/reduce/kernels/wide-numbers.h"

#define TEMPLATE "backends/cpu/reduce/wide-product-reducer.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

const GtReducer *
gt_wide_product_reducer (GtType type)
{
  static const GtReducer *const reducers[GT_N_TYPES] = { [GT_F32] = &reducer_F32,
                                                         [GT_F64] = &reducer_F64,
                                                         [GT_C64] = &reducer_C64,
                                                         [GT_C128] = &reducer_C128 };

  return reducers[type];
}

void
gt_scan_wide_product (GtStates states,
                      const GtGrid *out,
                      const GtGrid *in,
                      int64_t n_steps,
                      int64_t n_lanes,
                      bool restarts)
{
  double _Complex *values = states.values;
  int64_t *exponents = states.extras;

  for (int64_t step = 0; step < n_steps; step++)
    {
      const double _Complex *factors = (const double _Complex *) gt_grid_at (in, step, 0).data;
      double _Complex *totals = (double _Complex *) gt_grid_at (out, step, 0).data;

      for (int64_t i = 0; i < n_lanes; i++)
        {
          values[i] = times_C128 (values[i], factors[i], &exponents[i]);
          totals[i] = shift_C128 (values[i], exponents[i]);
        }
    }
}
