/* The fused runs of one type. Their operations are those of core/math, on a vector. */

#include "backends/cpu/kernels/lanes.inc"

/* So that one macro of strips.inc serves them all, each operation takes two vectors and gives one. */
/* clang-format off */
#define BINARY(R, name, value) GT_INLINE VECTOR NAME (name) (VECTOR a, VECTOR b) { return (VECTOR) (value); }
#define UNARY BINARY

/* The compiler turns this loop over a function of one element into vector instructions. */
#define BY_LANE(name, function) \
  GT_INLINE VECTOR \
  NAME (name) (VECTOR a, VECTOR b) \
  { \
    T lanes[WIDTH]; \
    memcpy (lanes, &a, sizeof a); \
    _Pragma ("GCC unroll 1") \
    for (int64_t i = 0; i < WIDTH; i++) \
      lanes[i] = (T) function (lanes[i]); \
    memcpy (&a, lanes, sizeof a); \
    return a; \
  }

#if defined(__AVX__) && GT_VECTOR_SIZE == 32 && BITS == 32
#define SELECT(mask, a, b) _mm256_blendv_ps (b, a, (__m256) (mask))
#define LESSER _mm256_min_ps
#define GREATER _mm256_max_ps
#else
#define SELECT(mask, a, b) ((MASK) (b) ^ ((mask) & ((MASK) (a) ^ (MASK) (b))))
#define LESSER(a, b) SELECT ((a) < (b), a, b)
#define GREATER(a, b) SELECT ((a) > (b), a, b)
#endif

#include "core/math/arithmetic.inc"
#include "core/math/comparisons.inc"
BY_LANE (abs, NAME (gt_abs))
BY_LANE (sqrt, NAME (gt_sqrt))
#if BITS == 32
BY_LANE (exp, gt_exp_F32)
BY_LANE (exp_normal, gt_exp_normal)
#endif

/* These work on bits, and so serve both masks and `where`. */
BINARY (T, load, b)
BINARY (T, logical_and, (MASK) a & (MASK) b)
BINARY (T, logical_or, (MASK) a | (MASK) b)
BINARY (T, logical_xor, (MASK) a ^ (MASK) b)
BINARY (T, and_not, (MASK) a & ~(MASK) b)
/* clang-format on */

#if BITS == 32
GT_INLINE VECTOR
widen_bytes (const char *bytes)
{
#if defined(__AVX2__) && GT_VECTOR_SIZE == 32
  return _mm256_cvtepi32_ps (_mm256_cvtepu8_epi32 (_mm_loadl_epi64 ((const void *) bytes)));
#else
  uint8_t lanes __attribute__ ((vector_size (GT_VECTOR_SIZE / 4)));

  memcpy (&lanes, bytes, sizeof lanes);
  return __builtin_convertvector(__builtin_convertvector(lanes, MASK), VECTOR);
#endif
}
#endif

#define RUN NAME (run_strips)
#define N_VECTORS 8
#define IS_FOR_TAILS false
#include "backends/cpu/elementwise/kernels/strips.inc"

#define RUN NAME (run_tails)
#define N_VECTORS 2
#define IS_FOR_TAILS true
#include "backends/cpu/elementwise/kernels/strips.inc"

static void
NAME (fused_run) (const GtVectorInstruction *code,
                  int length,
                  const GtRegister *registers,
                  int64_t n_rows,
                  int64_t n_columns)
{
  _Alignas(GT_VECTOR_SIZE) char locals[GT_MAX_FUSED_OPS * STRIP_SIZE];
  int64_t size = n_columns * (int64_t) sizeof (T);
  int64_t whole = size - size % STRIP_SIZE;
  Bound bound[MAX_PREFETCHES + GT_MAX_FUSED_OPS * GT_MAX_INSTRUCTIONS_PER_OP + 1];

  bind (bound, code, length, registers, locals);
  if (whole > 0)
    NAME (run_strips) (bound, n_rows, 0, whole);
  if (whole < size)
    NAME (run_tails) (bound, n_rows, whole, size);
}

#undef SELECT
#undef LESSER
#undef GREATER
