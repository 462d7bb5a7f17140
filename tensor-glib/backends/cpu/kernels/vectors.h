#pragma once

/* What kernels that are written in explicit SIMD vectors share. lanes.inc has the part that depends
 * on the element type. */

#include "backends/cpu/kernels/isa.h"
#include "core/math/exponential.h"

/* A panel's sums and a row of b must fit the registers, of which there are 32 or 16. */
#if GT_VECTOR_SIZE == 64 || defined(__aarch64__)
#define PANEL_VECTORS 4
#else
#define PANEL_VECTORS 2
#endif

/* A loop whose count is a small constant once its function is inlined. Given a count, clang would
 * unroll before then, and never get the sums into registers. */
#ifdef __clang__
#define UNROLL_FULLY _Pragma ("clang loop unroll(full)")
#else
#define UNROLL_FULLY _Pragma ("GCC unroll 9")
#endif
#define FOR_UNROLLED(index, count) UNROLL_FULLY for (int index = 0; index < (count); index++)

#define PLAIN_MULADD(a, b, c) ((a) * (b) + (c))
#define GT_MULADD_U32 PLAIN_MULADD
#define GT_MULADD_U64 PLAIN_MULADD
#define VECTOR_MULADD_U32 PLAIN_MULADD
#define VECTOR_MULADD_U64 PLAIN_MULADD

#if defined(__AVX512F__) && GT_VECTOR_SIZE == 64
#include <immintrin.h>
#define VECTOR_MULADD_F32 _mm512_fmadd_ps
#define VECTOR_MULADD_F64 _mm512_fmadd_pd
#elif defined(__FMA__) && GT_VECTOR_SIZE == 32
#include <immintrin.h>
#define VECTOR_MULADD_F32 _mm256_fmadd_ps
#define VECTOR_MULADD_F64 _mm256_fmadd_pd
#elif defined(GT_ISA_NEON)
#include <arm_neon.h>
#define VECTOR_MULADD_F32(a, b, c) vfmaq_f32 (c, a, b)
#define VECTOR_MULADD_F64(a, b, c) vfmaq_f64 (c, a, b)
#else
#define VECTOR_MULADD_F32 PLAIN_MULADD
#define VECTOR_MULADD_F64 PLAIN_MULADD
#endif

/* Multiplies 16-bit lanes, and adds each two neighbours into 32 bits. */
#if defined(__AVX512BW__) && GT_VECTOR_SIZE == 64
#define MULTIPLY_PAIRS(a, b) _mm512_madd_epi16 ((__m512i) (a), (__m512i) (b))
#elif defined(__AVX2__) && GT_VECTOR_SIZE == 32
#define MULTIPLY_PAIRS(a, b) _mm256_madd_epi16 ((__m256i) (a), (__m256i) (b))
#elif defined(__SSE2__) && GT_VECTOR_SIZE == 16
#include <emmintrin.h>
#define MULTIPLY_PAIRS(a, b) _mm_madd_epi16 ((__m128i) (a), (__m128i) (b))
#endif

/* These hide where a value came from. The compiler then keeps it in a register, where it would
 * derive or load it again for each use, and doesn't vectorise a short loop that changes it. */
#define SETTLE_SCALAR(scalar) __asm__("" : "+r"(scalar))
#ifdef MULTIPLY_PAIRS
#define HAS_PAIRS 1
#define SETTLE_VECTOR(vector) __asm__("" : "+v"(vector))
#else
#define HAS_PAIRS 0
#define MULTIPLY_PAIRS(a, b) (a)
#define SETTLE_VECTOR(vector) (void) (vector)
#endif
