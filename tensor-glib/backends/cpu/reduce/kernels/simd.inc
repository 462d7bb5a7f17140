/* The SIMD operations of one element type. Each load reads as many elements as its result has
 * lanes, and converts them. */

#if KIND & (GT_BOOLEAN | GT_INTEGER)

#if KIND == GT_SIGNED
#define X86_LANES GT_PASTE (epi, BITS)
#define NEON_LANES GT_PASTE (s, BITS)
#define SHIFT_DOWN(x, bits) ((Vector_I##bits) (x) >> (bits - BITS))
#else
#define X86_LANES GT_PASTE (epu, BITS)
#define NEON_LANES GT_PASTE (u, BITS)
#define SHIFT_DOWN(x, bits) ((Vector_U##bits) (x) >> (bits - BITS))
#endif

#if IS_AVX
#define WIDEN(bits, narrow) GT_X86 (GT_PASTE (GT_PASTE (cvt, X86_LANES), _epi##bits)) (narrow)
#endif

#if BITS <= 16
GT_INLINE Vector_I32
NAME (load_as_i32) (const T *from)
{
#if !IS_AVX
  Vector_I32 x = (Vector_I32) SHIFT_DOWN (load_repeated (from, sizeof (T), 4), 32);
#elif BITS == 16
  Vector_I32 x = (Vector_I32) WIDEN (32, LOAD_HALF (from));
#else
  Vector_I32 x = (Vector_I32) WIDEN (32, load_section (from, N_WORDS));
#endif

  return KIND == GT_BOOLEAN ? (x != 0) & 1 : x;
}
#endif

/* Totals of integers wrap, so they are unsigned. */
GT_INLINE Vector_U64
NAME (load_as_u64) (const T *from)
{
#if BITS == 64
  Vector_U64 x = (Vector_U64) load_bits (from);
#elif !IS_AVX
  Vector_U64 x = (Vector_U64) SHIFT_DOWN (load_repeated (from, sizeof (T), 8), 64);
#elif BITS == 32
  Vector_U64 x = (Vector_U64) WIDEN (64, LOAD_HALF (from));
#else
  Vector_U64 x = (Vector_U64) WIDEN (64, load_section (from, N_DOUBLES * sizeof (T)));
#endif

  return KIND == GT_BOOLEAN ? (Vector_U64) (x != 0) & 1 : x;
}

#if IS_AVX && (BITS < 64 || GT_VECTOR_SIZE == 64)
#define EXTREME(name, beats)                                                                       \
  (NAME (Vector)) GT_X86 (GT_PASTE (name##_, X86_LANES)) ((Bits) a, (Bits) b)
#elif defined(GT_ISA_NEON) && BITS < 64
#define EXTREME(name, beats) GT_PASTE (v##name##q_, NEON_LANES) (a, b)
#else
#define EXTREME(name, beats) BLEND (a beats b, a, b)
#endif

#elif KIND == GT_REAL

#if BITS == 32
#define X86_LANES ps
#define NEON_LANES f32
#else
#define X86_LANES pd
#define NEON_LANES f64
#endif

/* PREFER gives a where @tested is NaN, and otherwise b where either is NaN. */
#define OF_LANES(name) GT_X86 (GT_PASTE (name##_, X86_LANES))
#if IS_AVX512
#define PREFER(name, beats, tested)                                                                \
  OF_LANES (mask_##name) (a, GT_PASTE (OF_LANES (cmp), _mask) (tested, tested, _CMP_ORD_Q), a, b)
#elif IS_AVX
#define PREFER(name, beats, tested)                                                                \
  OF_LANES (blendv) (OF_LANES (name) (a, b), a, OF_LANES (cmp) (tested, tested, _CMP_UNORD_Q))
#else
#define PREFER(name, beats, tested) BLEND ((a beats b) | (tested != tested), a, b)
#endif

#ifdef GT_ISA_NEON
#define EXTREME(name, beats) GT_PASTE (v##name##q_, NEON_LANES) (a, b)
#else
#define EXTREME(name, beats) PREFER (name, beats, a)
#endif

#ifdef GT_X86
#define PLAINLY(name, beats) OF_LANES (name) (a, b)
#else
#define PLAINLY(name, beats) BLEND (a beats b, a, b)
#endif

/* These take the fewest steps, and give b where either is NaN. */
GT_INLINE
NAME (Vector) NAME (plain_min) (NAME (Vector) a, NAME (Vector) b) { return PLAINLY (min, <); }

GT_INLINE
NAME (Vector) NAME (plain_max) (NAME (Vector) a, NAME (Vector) b) { return PLAINLY (max, >); }

/* These give NaN only where both operands are. */
GT_INLINE
NAME (Vector) NAME (vector_fmin) (NAME (Vector) a, NAME (Vector) b) { return PREFER (min, <, b); }

GT_INLINE
NAME (Vector) NAME (vector_fmax) (NAME (Vector) a, NAME (Vector) b) { return PREFER (max, >, b); }

#elif KIND == GT_HALF && HAS_LOADS

GT_INLINE Vector_F32
NAME (load_as_f32) (const T *from)
{
#if IS_AVX
  if (TYPE == GT_F16)
    return GT_X86 (cvtph_ps) (LOAD_HALF (from));
#elif defined(GT_ISA_NEON)
  if (TYPE == GT_F16)
    return vcvt_f32_f16 (vreinterpret_f16_u16 (vld1_u16 (from)));
#endif
  return (Vector_F32) ((Vector_U32) load_as_i32_U16 (from) << 16);
}

#endif

#ifdef EXTREME
/* Has FLAGS_PER_LANE bits for each lane, which are set where the operands are equal. */
GT_INLINE uint64_t
NAME (equal_flags) (NAME (Vector) a, NAME (Vector) b)
{
#if IS_AVX512 && KIND == GT_REAL
  return GT_PASTE (OF_LANES (cmp), _mask) (a, b, _CMP_EQ_OQ);
#elif IS_AVX512
  return GT_X86 (GT_PASTE (GT_PASTE (cmpeq_epi, BITS), _mask)) ((Bits) a, (Bits) b);
#else
  return byte_flags ((Bits) (a == b));
#endif
}

/* These give NaN where either operand is one. */
GT_INLINE
NAME (Vector) NAME (vector_min) (NAME (Vector) a, NAME (Vector) b) { return EXTREME (min, <); }

GT_INLINE
NAME (Vector) NAME (vector_max) (NAME (Vector) a, NAME (Vector) b) { return EXTREME (max, >); }
#endif

#if KIND & GT_INEXACT && BITS >= 32
/* A complex number takes two lanes. */
GT_INLINE Vector_F64
NAME (load_as_f64) (const T *from)
{
  if (sizeof (PART) == 8)
    return (Vector_F64) load_bits (from);
#if IS_AVX
  return GT_X86 (cvtps_pd) (LOAD_HALF_F32 (from));
#elif defined(GT_ISA_NEON)
  return vcvt_f64_f32 (vld1_f32 ((const float *) from));
#elif defined(__SSE2__)
  return _mm_cvtps_pd ((__m128) load_section (from, 8));
#else
  return (Vector_F64){ ((const float *) from)[0], ((const float *) from)[1] };
#endif
}
#elif KIND & GT_INTEGER && BITS == 64
GT_INLINE Vector_F64
NAME (load_as_f64) (const T *from)
{
  return __builtin_convertvector((NAME (Vector)) load_bits (from), Vector_F64);
}
#elif KIND == GT_SIGNED && BITS == 32
GT_INLINE Vector_F64
NAME (load_as_f64) (const T *from)
{
#if IS_AVX
  return GT_X86 (cvtepi32_pd) (LOAD_HALF (from));
#else
  return (Vector_F64){ from[0], from[1] };
#endif
}
#endif

#if BITS == 8
/* Reads a whole vector of bytes, and adds each four into a lane. */
GT_INLINE Vector_I32
NAME (load_sums_of_four) (const T *from)
{
  const NAME (Vector) ones = (NAME (Vector)){ 0 } + 1;
  NAME (Vector) x = (NAME (Vector)) load_bits (from);

  if (KIND == GT_BOOLEAN)
    x = NAME (vector_min) (x, ones);
#if IS_AVX
  return (Vector_I32) GT_X86 (madd_epi16) (KIND == GT_SIGNED
                                               ? GT_X86 (maddubs_epi16) ((Bits) ones, (Bits) x)
                                               : GT_X86 (maddubs_epi16) ((Bits) x, (Bits) ones),
                                           GT_X86 (set1_epi16) (1));
#else
  /* Signed bytes are raised by 128 for the while. */
  Vector_U16 pairs = (Vector_U16) x ^ (KIND == GT_SIGNED ? 0x8080 : 0);
  Vector_I32 fours = (Vector_I32) ((pairs & 0xff) + (pairs >> 8));

  return (fours & 0xffff) + (fours >> 16) - (KIND == GT_SIGNED ? 4 * 128 : 0);
#endif
}
#endif

#undef X86_LANES
#undef NEON_LANES
#undef SHIFT_DOWN
#undef WIDEN
#undef OF_LANES
#undef PREFER
#undef PLAINLY
#undef EXTREME
