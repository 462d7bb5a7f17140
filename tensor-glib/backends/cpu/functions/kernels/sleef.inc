/* The kernels of sleef.c, for one type. */

#include "backends/cpu/kernels/lanes.inc"

/* Each row gives the magnitudes between which SLEEF keeps its bound. libm does the rest. */
#define EITHER(for_f32, for_f64) (BITS == 32 ? (for_f32) : (for_f64))
/* clang-format off */
#define EACH_SHARED(f) \
  f (1, sin,   u10, 0,                      INFINITY) \
  f (1, cos,   u10, 0,                      INFINITY) \
  f (1, tan,   u10, EITHER (0, 1e-300),     INFINITY) \
  f (1, asin,  u10, 0,                      INFINITY) \
  f (1, acos,  u10, 0,                      INFINITY) \
  f (1, atan,  u10, 0,                      INFINITY) \
  f (1, sinh,  u10, EITHER (0, 1e-15),      EITHER (88, 709)) \
  f (1, cosh,  u10, 0,                      EITHER (88, 709)) \
  f (1, asinh, u10, EITHER (1e-37, 1e-15),  EITHER (1e19, 1e154)) \
  f (1, acosh, u10, 0,                      EITHER (1e19, 1e154)) \
  f (1, atanh, u10, EITHER (0, 1e-15),      INFINITY) \
  f (1, cbrt,  u10, 0,                      INFINITY) \
  f (1, exp2,  u10, 0,                      INFINITY) \
  f (1, expm1, u10, 0,                      EITHER (88, 709)) \
  f (1, log2,  u10, 0,                      INFINITY) \
  f (1, log10, u10, 0,                      INFINITY) \
  f (1, log1p, u10, EITHER (1e-37, 1e-300), EITHER (1e37, 1e306)) \
  f (1, erf,   u10, EITHER (1e-30, 1e-290), INFINITY) \
  f (1, erfc,  u15, 0,                      EITHER (9, 26)) \
  f (2, atan2, u10, EITHER (1e-15, 1e-140), EITHER (1e15, 1e140)) \
  f (2, hypot, u05, EITHER (1e-30, 1e-290), EITHER (1e30, 1e300))
#if BITS == 32
#define EACH_FUNCTION(f) EACH_SHARED (f)
#else
#define EACH_FUNCTION(f) EACH_SHARED (f) \
  f (1, tanh,  u10, 1e-15,                  INFINITY)
#endif
/* clang-format on */

/* A tail is padded to a whole vector, so that it gets the same bits as it would elsewhere. */
GT_INLINE VECTOR
NAME (load) (const T *from, bool is_repeated, int64_t start, int64_t n)
{
  VECTOR vector = { 0 };

  if (is_repeated)
    return from[0] - vector;
  memcpy (&vector, from + start, n * sizeof (T));
  return vector;
}

typedef struct
{
  int arity;
  VECTOR (*vector) (VECTOR a, VECTOR b);
  T (*scalar) (T a, T b);
  T least;
  T most;
  /* Whether SLEEF gives infinity for some results that are just below the largest number. */
  bool overflows_early;
} NAME (Function);

/* Works on one value and on a vector alike. */
#define IS_OUTSIDE(x, function)                                                                    \
  (((x) > (function).most) | ((x) < -(function).most)                                              \
   | (((x) < (function).least) & ((x) > -(function).least) & ((x) != 0)))

#define IS_INFINITE(x) (((x) == (T) INFINITY) | ((x) == (T) -INFINITY))

GT_INLINE bool
NAME (any_outside) (NAME (Function) function, VECTOR a, VECTOR b, VECTOR result)
{
  MASK outside = IS_OUTSIDE (a, function) | IS_OUTSIDE (b, function);

  if (function.overflows_early)
    outside |= IS_INFINITE (result);
  return (function.least > 0 || function.most < INFINITY) && NAME (any_lane) (outside);
}

GT_INLINE void
NAME (step) (NAME (Function) function,
             T *out,
             const void *const *inputs,
             unsigned repeated,
             int64_t start,
             int64_t n)
{
  VECTOR a = NAME (load) (inputs[0], function.arity == 2 && repeated == GT_REPEATED (0), start, n);
  VECTOR b =
      function.arity == 2 ? NAME (load) (inputs[1], repeated == GT_REPEATED (1), start, n) : a;
  VECTOR result = function.vector (a, b);

  if (NAME (any_outside) (function, a, b, result))
    for (int64_t i = 0; i < n; i++)
      if (IS_OUTSIDE (a[i], function) || IS_OUTSIDE (b[i], function)
          || (function.overflows_early && IS_INFINITE (result[i])))
        result[i] = function.scalar (a[i], b[i]);
  memcpy (out + start, &result, n * sizeof (T));
}

GT_INLINE void
NAME (run) (
    NAME (Function) function, T *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  int64_t start = 0;

  for (; start + WIDTH <= n; start += WIDTH)
    NAME (step) (function, out, inputs, repeated, start, WIDTH);
  if (start < n)
    NAME (step) (function, out, inputs, repeated, start, n - start);
}

#define OPERANDS_1 a
#define OPERANDS_2 a, b
#define DEFINE(arity, name, accuracy, least, most)                                                 \
  static VECTOR NAME (vector_##name) (VECTOR a, VECTOR b)                                          \
  {                                                                                                \
    return SLEEF (name, accuracy) (OPERANDS_##arity);                                              \
  }                                                                                                \
  static T NAME (scalar_##name) (T a, T b) { return NAME (gt_##name) (OPERANDS_##arity); }         \
  static void NAME (run_##name) (void *out, const void *const *inputs, unsigned repeated,          \
                                 int64_t n)                                                        \
  {                                                                                                \
    NAME (run)                                                                                     \
    ((NAME (Function)){ arity, NAME (vector_##name), NAME (scalar_##name), (T) (least),            \
                        (T) (most), false },                                                       \
     out, inputs, repeated, n);                                                                    \
  }
EACH_FUNCTION (DEFINE)

/* Squaring is far faster than pow, and exact. It is used wherever an exponent is 2, so that the
 * result doesn't depend on whether that is a single value. */
static VECTOR
NAME (square_or_pow) (VECTOR a, VECTOR b)
{
  MASK is_square = b == 2;

  return (VECTOR) ((is_square & (MASK) (a * a)) | (~is_square & (MASK) SLEEF (pow, u10) (a, b)));
}

static void
NAME (run_pow) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  const T *a = inputs[0];

  if (repeated == GT_REPEATED (1) && *(const T *) inputs[1] == 2)
    {
      GT_EACH_ELEMENT (a[i] * a[i]);
    }
  else
    NAME (run)
  ((NAME (Function)){ 2, NAME (square_or_pow), NAME (gt_pow), 0, (T) EITHER (1e30, 1e300), true },
   out, inputs, repeated, n);
}

static void
NAME (enter) (GtElementwiseKernels *kernels)
{
#define ENTER(arity, name, ...) kernels->elementwise[GT_OP_##name][TYPE] = NAME (run_##name);
  EACH_FUNCTION (ENTER)
  kernels->elementwise[GT_OP_pow][TYPE] = NAME (run_pow);
}

#undef EACH_FUNCTION
