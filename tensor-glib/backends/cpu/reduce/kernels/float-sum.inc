/* fold.inc for a sum whose blocks are added up in the elements' arithmetic type. Blocks of f32 then
 * add up safely in f64, while those of f64 need their rounding errors collected. */

#define PARTIAL VALUE
#define PARTIAL_TYPE gt_type_arithmetic (TYPE)
#define VECTOR VALUES
#if KIND == GT_HALF
#define LOAD NAME (load_as_f32)
#endif
#define TOTAL WIDE
#define IDENTITY 0
#define COMBINE ADD
#define COMPENSATED (sizeof (PART) == 8)
#include "backends/cpu/reduce/kernels/fold.inc"
