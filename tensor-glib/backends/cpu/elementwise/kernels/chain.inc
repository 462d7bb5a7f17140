typedef T NAME (Vector)
    __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define MASK __typeof__ ((VECTOR){ 0 } < 0)

/* The definitions of core/math, for a vector. A truth value is a lane of all ones or all zeros. */
/* clang-format off */
#define DEFINE(name, value) GT_INLINE VECTOR NAME (name) (VECTOR a, VECTOR b) { return (VECTOR) (value); }
#define CHOOSE(mask) ((MASK) b ^ ((mask) & ((MASK) a ^ (MASK) b)))

#define DEFINE_BY_LANE(name, function) \
  GT_INLINE VECTOR \
  NAME (name) (VECTOR a, VECTOR b) \
  { \
    T lanes[GT_VECTOR_SIZE / sizeof (T)]; \
    memcpy (lanes, &a, sizeof a); \
    _Pragma ("GCC unroll 1") \
    for (size_t i = 0; i < GT_VECTOR_SIZE / sizeof (T); i++) \
      lanes[i] = (T) function (lanes[i]); \
    memcpy (&a, lanes, sizeof a); \
    return a; \
  }

#if defined(__AVX__) && GT_VECTOR_SIZE == 32 && BITS == 32
#define ORDERED(name, comparison) (VECTOR) _mm256_##name##_ps (a, b)
#define UNLESS(mask, value) _mm256_blendv_ps (value, a, (__m256) (mask))
#else
#define ORDERED(name, comparison) (VECTOR) CHOOSE (a comparison b)
#define UNLESS(mask, value) (((mask) & (MASK) a) | (~(mask) & (MASK) (value)))
#endif

DEFINE (load, b)
DEFINE (add, a + b)
DEFINE (subtract, a - b)
DEFINE (multiply, (a * b))
DEFINE (divide, a / b)
DEFINE (minimum, UNLESS (a != a, ORDERED (min, <)))
DEFINE (maximum, UNLESS (a != a, ORDERED (max, >)))
DEFINE (fmin, UNLESS (b != b, ORDERED (min, <)))
DEFINE (fmax, UNLESS (b != b, ORDERED (max, >)))
DEFINE (negative, -a)
DEFINE (abs, (MASK) a & ~(MASK) -(VECTOR){ 0 })
DEFINE (square, (a * a))
DEFINE (reciprocal, 1 / a)
DEFINE (isnan, a != a)
DEFINE (eq, a == b)
DEFINE (ne, a != b)
DEFINE (lt, a < b)
DEFINE (le, a <= b)
DEFINE (gt, a > b)
DEFINE (ge, a >= b)
DEFINE (logical_and, (MASK) a & (MASK) b)
DEFINE (logical_or, (MASK) a | (MASK) b)
DEFINE (logical_xor, (MASK) a ^ (MASK) b)
DEFINE (and_not, (MASK) a & ~(MASK) b)
DEFINE_BY_LANE (sqrt, NAME (gt_sqrt))
#if BITS == 32
DEFINE_BY_LANE (exp, gt_exp_F32)
DEFINE_BY_LANE (exp_normal, gt_exp_normal)
#endif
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

GT_INLINE bool
NAME (all) (MASK mask)
{
  uint64_t words[GT_VECTOR_SIZE / 8];
  uint64_t all = UINT64_MAX;

  memcpy (words, &mask, sizeof words);
  for (int i = 0; i < GT_VECTOR_SIZE / 8; i++)
    all &= words[i];
  return all == UINT64_MAX;
}

#define RUN NAME (run_strips)
#define N_VECTORS 8
#define IS_FOR_TAILS false
#include "backends/cpu/elementwise/kernels/strips.inc"

#define RUN NAME (run_tails)
#define N_VECTORS 2
#define IS_FOR_TAILS true
#include "backends/cpu/elementwise/kernels/strips.inc"

static void
NAME (run_chain) (const GtLink *links,
                  int n_links,
                  const GtRegister *registers,
                  int64_t n_rows,
                  int64_t n_columns)
{
  _Alignas(GT_VECTOR_SIZE) char locals[GT_MAX_CHAIN_LENGTH * STRIP_SIZE];
  int64_t size = n_columns * (int64_t) sizeof (T);
  int64_t whole = size - size % STRIP_SIZE;
  Bound bound[MAX_PREFETCHES + GT_MAX_LINKS + 1];

  bind (bound, links, n_links, registers, locals);
  if (whole > 0)
    NAME (run_strips) (bound, n_rows, 0, whole);
  if (whole < size)
    NAME (run_tails) (bound, n_rows, whole, size);
}

#undef VECTOR
#undef MASK
#undef DEFINE
#undef DEFINE_BY_LANE
#undef CHOOSE
#undef ORDERED
#undef UNLESS
