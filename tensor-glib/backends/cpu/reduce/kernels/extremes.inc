/* The extremes of one type. Halves are compared as f32. */

#if HAS_LOADS

#if KIND == GT_HALF
#define OF_VALUES(name) name##_F32
#define VALUE float
#else
#define OF_VALUES NAME
#define VALUE T
#endif

#define HIGHEST (KIND == GT_BOOLEAN ? 1 : OF_VALUES (gt_from_F64) (INFINITY))
#define LOWEST (KIND == GT_BOOLEAN ? 0 : OF_VALUES (gt_from_F64) (-INFINITY))

GT_INLINE
OF_VALUES (Vector) NAME (load_values) (const T *from)
{
#if KIND == GT_HALF
  return NAME (load_as_f32) (from);
#else
  return (NAME (Vector)) load_bits (from);
#endif
}

/* Foreign memory may hold any byte for true. */
GT_INLINE
OF_VALUES (Vector) NAME (prepare_values) (OF_VALUES (Vector) x)
{
  return KIND == GT_BOOLEAN ? OF_VALUES (vector_min) (x, (OF_VALUES (Vector)){ 0 } + 1) : x;
}

/* ACCUMULATE has one condition, since GCC doesn't vectorise a loop over gt_minimum's two. */
#define FOLD min
#define IDENTITY HIGHEST
#define COMBINE OF_VALUES (vector_min)
#define ACCUMULATE(a, b) ((((a) < (b)) | IS_NAN (a)) ? (a) : (b))
#define BEATS <
#include "backends/cpu/reduce/kernels/extreme.inc"

#define FOLD max
#define IDENTITY LOWEST
#define COMBINE OF_VALUES (vector_max)
#define ACCUMULATE(a, b) ((((a) > (b)) | IS_NAN (a)) ? (a) : (b))
#define BEATS >
#include "backends/cpu/reduce/kernels/extreme.inc"

#if KIND == GT_REAL
#define FOLD nanmin
#define IDENTITY NAN
#define COMBINE OF_VALUES (vector_fmin)
#define ACCUMULATE(a, b) ((((a) < (b)) | IS_NAN (b)) ? (a) : (b))
#include "backends/cpu/reduce/kernels/extreme.inc"

#define FOLD nanmax
#define IDENTITY NAN
#define COMBINE OF_VALUES (vector_fmax)
#define ACCUMULATE(a, b) ((((a) > (b)) | IS_NAN (b)) ? (a) : (b))
#include "backends/cpu/reduce/kernels/extreme.inc"
#endif

#endif

SETS_UP void
NAME (enter) (GtReduceKernels *kernels)
{
#if HAS_LOADS
  const GtType type = gt_type_arithmetic (TYPE);
  const GtReducer least = NAME (min_reducer) (type);
  const GtReducer greatest = NAME (max_reducer) (type);

  enter_reducer (kernels, GT_REDUCE_MIN, TYPE, type, least);
  enter_reducer (kernels, GT_REDUCE_MAX, TYPE, type, greatest);
  enter_reducer (kernels, GT_REDUCE_ARGMIN, TYPE, type, NAME (min_position_reducer) ());
  enter_reducer (kernels, GT_REDUCE_ARGMAX, TYPE, type, NAME (max_position_reducer) ());
#if KIND == GT_REAL
  enter_reducer (kernels, GT_REDUCE_NANMIN, TYPE, type, NAME (nanmin_reducer) (type));
  enter_reducer (kernels, GT_REDUCE_NANMAX, TYPE, type, NAME (nanmax_reducer) (type));
#elif KIND != GT_HALF
  enter_reducer (kernels, GT_REDUCE_NANMIN, TYPE, type, least);
  enter_reducer (kernels, GT_REDUCE_NANMAX, TYPE, type, greatest);
#endif
#if BITS == 8
  enter_reducer (kernels, GT_REDUCE_ALL, TYPE, GT_BOOL, min_reducer_BOOL (GT_BOOL));
  enter_reducer (kernels, GT_REDUCE_ANY, TYPE, GT_BOOL, max_reducer_BOOL (GT_BOOL));
#endif
#endif
}

#undef OF_VALUES
#undef VALUE
