#pragma once

/* The operation table as plain C. Kernels include this, so it must not include GLib. */

#include "core/types.h"

/* A domain says whether an operation is defined for bool, integers, floats and complex numbers.
 * Operands below the lowest kind are converted: integers for sqrt, anything for logical_and. */
#define GT_DOMAIN_ANY(f) f (1, 1, 1, 1)
#define GT_DOMAIN_NUMBER(f) f (0, 1, 1, 1)
#define GT_DOMAIN_ORDERED(f) f (1, 1, 1, 0)
#define GT_DOMAIN_REAL(f) f (0, 1, 1, 0)
#define GT_DOMAIN_INEXACT(f) f (0, 0, 1, 1)
#define GT_DOMAIN_FLOAT(f) f (0, 0, 1, 0)
#define GT_DOMAIN_BITWISE(f) f (1, 1, 0, 0)
#define GT_DOMAIN_INTEGER(f) f (0, 1, 0, 0)
#define GT_DOMAIN_TRUTH(f) f (1, 0, 0, 0)

#define GT_MAX_ARITY 3

typedef enum
{
  GT_RESULT_SAME,       /* the operands' common type */
  GT_RESULT_PART,       /* the same, but real */
  GT_RESULT_PREDICATE,  /* bool */
  GT_RESULT_COMPARISON, /* bool, and integers compare exactly */
  GT_RESULT_SELECTION,  /* the common type of all but the first operand, which is a condition */
} GtResultRule;

typedef enum
{
#define GT_OPERATION(name, ...) GT_OP_##name,
#include "core/operations.def"
#undef GT_OPERATION
  GT_N_OPS
} GtOp;

/* A row of core/operations.def, which explains the columns. */
typedef struct
{
  const char *name;
  int arity;
  int kinds;
  GtResultRule result;
  double f32_bound;
  double f64_bound;
  int cost;
  bool is_arithmetic;
  const char *derivatives;
} GtOpInfo;

extern const GtOpInfo gt_operations[GT_N_OPS];

/* The types that one use of an operation converts its operands to, and the type of its result. */
typedef struct
{
  GtType operands[GT_MAX_ARITY];
  GtType result;
} GtSignature;

typedef enum
{
  GT_REDUCE_SUM,
  GT_REDUCE_PROD,
  GT_REDUCE_MEAN,
  GT_REDUCE_MIN,
  GT_REDUCE_MAX,
  GT_REDUCE_ARGMIN,
  GT_REDUCE_ARGMAX,
  GT_REDUCE_NANSUM,
  GT_REDUCE_NANMIN,
  GT_REDUCE_NANMAX,
  GT_REDUCE_ALL,
  GT_REDUCE_ANY,
  GT_REDUCE_COUNT_NONZERO,
  /* The rest serve the library's own formulas, and take real numbers. Each includes its division and
   * any root, since the sum before those may be out of range when the result isn't. */
  GT_REDUCE_VARIANCE,
  GT_REDUCE_DEVIATION, /* the standard deviation */
  GT_REDUCE_MEAN_SQUARE,
  GT_REDUCE_ROOT_MEAN_SQUARE,
  GT_REDUCE_NANMEAN,
  GT_N_REDUCTIONS
} GtReduction;
