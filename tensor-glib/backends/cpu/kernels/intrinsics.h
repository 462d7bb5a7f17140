#pragma once

/* The intrinsics of the instruction set that a kernel file is being compiled for. */

#include "backends/cpu/kernels/isa.h"

/* The whole of immintrin.h takes long to compile, and the baseline has no use for it. */
#if defined(__SSE3__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(GT_ISA_NEON)
#include <arm_neon.h>
#endif

/* Only these instruction sets have such vectors. */
#define IS_AVX512 (GT_VECTOR_SIZE == 64)
#define IS_AVX2 (GT_VECTOR_SIZE == 32)
#define IS_AVX (IS_AVX512 || IS_AVX2)

/* On x86, the intrinsic @name for whole vectors, and their type when they hold integers. */
#if IS_AVX512
#define GT_X86_PREFIXED(name) _mm512_##name
typedef __m512i GtX86Integers;
#elif IS_AVX2
#define GT_X86_PREFIXED(name) _mm256_##name
typedef __m256i GtX86Integers;
#elif defined(__SSE2__)
#define GT_X86_PREFIXED(name) _mm_##name
typedef __m128i GtX86Integers;
#endif
#ifdef __SSE2__
/* The second step lets @name be a macro. */
#define GT_X86(name) GT_X86_PREFIXED (name)
#endif
