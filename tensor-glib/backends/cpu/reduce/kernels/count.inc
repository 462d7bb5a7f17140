/* fold.inc for a reducer that counts. The includer's PREPARE makes each lane 0 or 1. */

#if BITS == 64
#define PARTIAL int64_t
#define PARTIAL_TYPE GT_I64
#define VECTOR Vector_I64
#else
#define PARTIAL int32_t
#define PARTIAL_TYPE GT_I32
#define VECTOR Vector_I32
#endif
#if BITS == 16
#define LOAD(from) load_as_i32_U16 ((const uint16_t *) (from))
#endif
#define TOTAL int64_t
#define IDENTITY 0
#define COMBINE ADD
#include "backends/cpu/reduce/kernels/fold.inc"
