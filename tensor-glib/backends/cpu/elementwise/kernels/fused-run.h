#pragma once

/* A fused run is a series of float operations that a kernel does in one pass over memory. The kernel
 * is an accumulator machine, whose accumulator is a strip of elements in vector registers.
 *
 * For example, a * b + c is these vector instructions:
 *
 *   load a;  multiply b;  add c;  store result
 *
 * They are all done on the first strip, then all on the second, and so on. */

#include "backends/cpu/elementwise/kernels/table.h"

/* Where one value of a bytecode is, for the block in hand. A column stride of 0 means that each row
 * has a single value. A fused run takes only that, or packed and aligned rows. */
struct GtRegister
{
  GtGrid grid;
  /* For a result, whether to write it past the caches. */
  bool streams;
  /* For an input, how many bytes ahead to prefetch, or 0. */
  int64_t prefetch_distance;
};

/* The operations that a fused run can do, besides exp in f32. A truth value is a mask there: a lane
 * of all ones or all zeros. */
/* clang-format off */
#define GT_EACH_FUSED_UNARY(f) \
  f (negative) f (abs) f (sign) f (square) f (reciprocal) f (sqrt) f (isnan) f (isfinite) f (logical_not)
#define GT_EACH_FUSED_BINARY(f) \
  f (add) f (subtract) f (multiply) f (divide) f (minimum) f (maximum) f (fmin) f (fmax) \
  f (eq) f (ne) f (lt) f (le) f (gt) f (ge) f (logical_and) f (logical_or) f (logical_xor)
/* clang-format on */

/* The opcodes of vector instructions are those operations' GtOp, and these. */
enum
{
  GT_VECTOR_AND_NOT = GT_N_OPS,
  /* The first operand, but 0 where that is NaN and the second is 0. */
  GT_VECTOR_GUARD,
  /* 1 where a mask is set, and elsewhere 0. */
  GT_VECTOR_COUNT,
  /* Those with a type convert from it or to it. A run of f64 has only the two for bool. */
  GT_VECTOR_LOAD,
  GT_VECTOR_LOAD_BOOL,
  GT_VECTOR_LOAD_U8,
  GT_VECTOR_LOAD_F16,
  GT_VECTOR_LOAD_BF16,
  GT_VECTOR_STORE,
  GT_VECTOR_STORE_BOOL,
  GT_VECTOR_STORE_F16,
  GT_VECTOR_STORE_BF16,
  GT_N_VECTOR_OPS
};

/* An operation takes up to three vector instructions, with a load before them and a store after. */
#define GT_MAX_INSTRUCTIONS_PER_OP 5
#define GT_MAX_FUSED_OPS 48

/* The operand for a value that doesn't outlive its fused run. Other operands number registers. */
#define GT_LOCAL(index) (~(index))

/* accumulator = op (accumulator, operand), or if it is reversed, op (operand, accumulator). */
struct GtVectorInstruction
{
  int op;
  bool is_reversed;
  int operand;
};
