/* A product is a value of moderate size times a power of two. Most factors leave the value moderate,
 * and cost one comparison more than usual. */

#include "backends/cpu/reduce/wide-product.h"

#include "core/math/definitions.h"

/* Two moderate numbers can be multiplied safely. */
#define LEAST_MODERATE 0x1p-500
#define MOST_MODERATE 0x1p500

/* Beyond this, the exponent makes 0 or an infinity of any moderate value. */
#define MOST_EXPONENT 1600

#define TEMPLATE "backends/cpu/reduce/wide-product.inc"
#define TEMPLATE_KINDS GT_REAL | GT_COMPLEX
#include "core/template/each-type.h"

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

GtScan
gt_wide_product_scan (GtType type)
{
  return type == GT_F64 ? scan_F64 : scan_C128;
}
