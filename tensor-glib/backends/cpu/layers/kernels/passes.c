/* The passes of layers, for f32 and f64. Each is a function of one SIMD vector of elements, which is
 * inlined into the loops of sweep.inc. */

#include "backends/cpu/kernels/stream.h"
#include "backends/cpu/kernels/vectors.h"
#include "backends/cpu/layers/kernels/table.h"

typedef double Wide __attribute__ ((vector_size (GT_VECTOR_SIZE)));
typedef double UnalignedWide __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (8), may_alias));
#define WIDE_WIDTH ((int64_t) GT_VECTOR_SIZE / 8)

/* Where the compiler wouldn't make the copies fast anyway, all passes share one copy of the loops. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define SHARED_LOOPS GT_INLINE
#else
#define SHARED_LOOPS __attribute__ ((noinline)) static
#endif

/* The greater of two vectors of f64, in each slot. Neither has a NaN. */
GT_INLINE Wide
wide_maximum (Wide a, Wide b)
{
#ifdef GT_X86
  return GT_X86 (max_pd) (a, b);
#else
  __typeof__ (a > b) mask = a > b;

  return (Wide) ((mask & (__typeof__ (mask)) a) | (~mask & (__typeof__ (mask)) b));
#endif
}

GT_INLINE Wide
combine (Wide a, Wide b, bool is_maximum)
{
  return is_maximum ? wide_maximum (a, b) : a + b;
}

/* Combines the two halves of @v until one slot is left, just as merge() in finishes.c does with rows. */
GT_INLINE double
combine_slots (Wide v, bool is_maximum)
{
#if GT_VECTOR_SIZE == 64
  v = combine (v, __builtin_shufflevector (v, v, 4, 5, 6, 7, 0, 1, 2, 3), is_maximum);
  v = combine (v, __builtin_shufflevector (v, v, 2, 3, 0, 1, 6, 7, 4, 5), is_maximum);
  return combine (v, __builtin_shufflevector (v, v, 1, 0, 3, 2, 5, 4, 7, 6), is_maximum)[0];
#elif GT_VECTOR_SIZE == 32
  v = combine (v, __builtin_shufflevector (v, v, 2, 3, 0, 1), is_maximum);
  return combine (v, __builtin_shufflevector (v, v, 1, 0, 3, 2), is_maximum)[0];
#else
  return combine (v, __builtin_shufflevector (v, v, 1, 0), is_maximum)[0];
#endif
}

/* Makes -0 of the first @n slots, so that adding them changes nothing. @n is from -8 to 16. */
GT_INLINE Wide
clear_slots (Wide v, int64_t n)
{
  typedef int64_t Mask __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (8), may_alias));
  static const int64_t zeros_then_ones[32] = { [16] = -1, -1, -1, -1, -1, -1, -1, -1,
                                               -1,        -1, -1, -1, -1, -1, -1, -1 };
  Mask mask = *(const Mask *) &zeros_then_ones[16 - n];

  return (Wide) (((Mask) v & mask) | ((Mask) - (Wide){ 0 } & ~mask));
}

GT_INLINE void
prefetch (const char *data, int64_t distance)
{
  __builtin_prefetch ((const void *) ((uintptr_t) data + distance), 0, 2);
}

#define TEMPLATE "backends/cpu/layers/kernels/passes.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (passes, GtLayersKernels)
{
  kernels->vector_size = GT_VECTOR_SIZE;
#define ENTER_PASS(name, uses)                                                                     \
  kernels->passes[0][GT_PASS_##name] = sweep_##name##_F32;                                         \
  kernels->passes[1][GT_PASS_##name] = sweep_##name##_F64;
  GT_EACH_PASS (ENTER_PASS)
}
