#pragma once

/* What kernels that are written in explicit SIMD vectors share. lanes.inc, real-lanes.inc and
 * ragged.inc have the parts that depend on the element type. */

#include "backends/cpu/kernels/intrinsics.h"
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

/* The same for as many steps as a vector may have lanes. */
#ifdef __clang__
#define UNROLL_LANES UNROLL_FULLY
#else
#define UNROLL_LANES _Pragma ("GCC unroll 16")
#endif
#define FOR_LANES(index, count) UNROLL_LANES for (int index = 0; index < (count); index++)

#define PLAIN_MULADD(a, b, c) ((a) * (b) + (c))
#define GT_MULADD_U32 PLAIN_MULADD
#define GT_MULADD_U64 PLAIN_MULADD
#define VECTOR_MULADD_U32 PLAIN_MULADD
#define VECTOR_MULADD_U64 PLAIN_MULADD

#if IS_AVX
#define VECTOR_MULADD_F32 GT_X86 (fmadd_ps)
#define VECTOR_MULADD_F64 GT_X86 (fmadd_pd)
#elif defined(GT_ISA_NEON)
#define VECTOR_MULADD_F32(a, b, c) vfmaq_f32 (c, a, b)
#define VECTOR_MULADD_F64(a, b, c) vfmaq_f64 (c, a, b)
#else
#define VECTOR_MULADD_F32 PLAIN_MULADD
#define VECTOR_MULADD_F64 PLAIN_MULADD
#endif

/* Multiplies 16-bit lanes, and adds each two neighbours into 32 bits. */
#ifdef GT_X86
#define MULTIPLY_PAIRS(a, b) GT_X86 (madd_epi16) ((GtX86Integers) (a), (GtX86Integers) (b))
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
