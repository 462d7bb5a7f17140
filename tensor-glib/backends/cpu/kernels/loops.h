#pragma once

/* Macros that define a GtKernel as a loop that the compiler vectorises. GT_LOOP_n applies @function
 * to the elements of n operands, which have the types A and B and are read through @load. */

#include "backends/cpu/kernels/isa.h"

/* clang-format off */
#define GT_EACH_ELEMENT(value) \
  GT_INDEPENDENT \
  for (int64_t i = 0; i < n; i++) \
    ((__typeof__ (value) *) out)[i] = value

#define GT_LOOP_1(kernel, function, load, A, B) \
  static void \
  kernel (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    const A *a = inputs[0]; \
    GT_EACH_ELEMENT (function (load (a[i]))); \
  }

#define GT_LOOP_2(kernel, function, load, A, B) \
  static void \
  kernel (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    const A *a = inputs[0]; \
    const B *b = inputs[1]; \
    const A one_a = a[0]; \
    const B one_b = b[0]; \
    if (repeated == GT_REPEATED (0)) \
      { GT_EACH_ELEMENT (function (load (one_a), load (b[i]))); } \
    else if (repeated == GT_REPEATED (1)) \
      { GT_EACH_ELEMENT (function (load (a[i]), load (one_b))); } \
    else \
      { GT_EACH_ELEMENT (function (load (a[i]), load (b[i]))); } \
  }

/* The first operand may be a condition, which is used as it is. */
#define GT_LOOP_3(kernel, function, load, A, B) \
  static void \
  kernel (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    const A *a = inputs[0]; \
    const B *b = inputs[1]; \
    const B *c = inputs[2]; \
    GT_EACH_ELEMENT (function (load (a[i]), load (b[i]), load (c[i]))); \
  }

/* A unary kernel that calls @function (out, a, n) on blocks of at most GT_CHECKED_LENGTH. The function
 * mostly checks its block for awkward values, and takes a shorter way if there are none. */
#define GT_CHECKED_LENGTH 256
#define GT_LOOP_OVER_BLOCKS(kernel, function, Result, A) \
  static void \
  kernel (void *out, const void *const *inputs, unsigned repeated, int64_t n) \
  { \
    for (int64_t i = 0; i < n; i += GT_CHECKED_LENGTH) \
      function ((Result *) out + i, (const A *) inputs[0] + i, n - i < GT_CHECKED_LENGTH ? n - i : GT_CHECKED_LENGTH); \
  }
/* clang-format on */

#define GT_AS_IS(element) (element)
