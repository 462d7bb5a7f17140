/* fold.inc for a sum of real numbers that are read as f64. */

#define PARTIAL double
#define PARTIAL_TYPE GT_F64
#define VECTOR Vector_F64
#define LOAD NAME (load_as_f64)
#define IDENTITY 0
#define COMBINE ADD
#define COMPENSATED true
#include "backends/cpu/reduce/kernels/fold.inc"
