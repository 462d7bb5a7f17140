/* The fused runs of one type. Their operations are those of core/math, on a vector. */

#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/real-lanes.inc"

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

#define SELECT(mask, a, b) NAME (choose) ((MASK) (mask), a, b)
#define LESSER NAME (lesser)
#define GREATER NAME (greater)

#include "core/math/arithmetic.inc"
#include "core/math/comparisons.inc"
BY_LANE (abs, NAME (gt_abs))
BY_LANE (sign, NAME (gt_sign))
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
UNARY (T, logical_not, ~(MASK) a)
UNARY (T, count, (MASK) a & (MASK) SPLAT ((T) 1))
UNARY (T, isfinite, NAME (abs) (a, a) < (T) INFINITY)
/* clang-format on */

GT_INLINE VECTOR
NAME (guard) (VECTOR a, VECTOR b)
{
#if IS_AVX512
  return X86 (mask_xor) (
      a,
      GT_PASTE (X86 (mask_cmp), _mask) (GT_PASTE (X86 (cmp), _mask) (a, a, _CMP_UNORD_Q), b,
                                        (VECTOR){ 0 }, _CMP_EQ_OQ),
      a, a);
#else
  return (VECTOR) ((MASK) a & ((MASK) (a == a) | (MASK) (b != 0)));
#endif
}

/* The mask of WIDTH truth values in memory, where any byte but 0 is true. */
GT_INLINE VECTOR
NAME (load_mask) (const void *from)
{
#if BITS == 32
  return (VECTOR) (gt_spread_bytes (from) > 0);
#elif IS_AVX512
  return (VECTOR) ((MASK) _mm512_cvtepu8_epi64 (_mm_loadl_epi64 (from)) > 0);
#elif IS_AVX2
  int32_t bytes;

  memcpy (&bytes, from, sizeof bytes);
  return (VECTOR) ((MASK) _mm256_cvtepu8_epi64 (_mm_cvtsi32_si128 (bytes)) > 0);
#else
  return (VECTOR) (MASK){ -(((const uint8_t *) from)[0] != 0),
                          -(((const uint8_t *) from)[1] != 0) };
#endif
}

GT_INLINE void
NAME (store_mask) (char *to, VECTOR mask)
{
#if IS_AVX512 && BITS == 32
  __m128i bytes = _mm512_cvtepi32_epi8 ((__m512i) ((MASK) mask & 1));
#elif IS_AVX512
  __m128i bytes = _mm512_cvtepi64_epi8 ((__m512i) ((MASK) mask & 1));
#elif IS_AVX2 && BITS == 32
  __m128i words = _mm_packs_epi32 (_mm256_castsi256_si128 ((__m256i) mask),
                                   _mm256_extracti128_si256 ((__m256i) mask, 1));
  __m128i bytes = _mm_abs_epi8 (_mm_packs_epi16 (words, words));
#elif defined(GT_X86)
  /* The product has a copy of each of the four lowest bits at the bottom of a byte. */
  uint32_t bytes = NAME (list_lanes) ((MASK) mask) * 0x204081U & 0x01010101;
#else
  uint8_t bytes[WIDTH];

  for (int lane = 0; lane < WIDTH; lane++)
    bytes[lane] = ((MASK) mask)[lane] & 1;
#endif
  memcpy (to, &bytes, WIDTH);
}

#define RUN NAME (run_strips)
#define N_VECTORS 8
#define IS_FOR_TAILS false
#include "backends/cpu/elementwise/kernels/strips.inc"

#define RUN NAME (run_tails)
#define N_VECTORS (GT_VECTOR_SIZE == 64 ? 4 : 2)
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
