#pragma once

/* Formulas and their parameters. A formula is the constant text of an expression, written in the
 * library's source. It is parsed once, and known from then on by its address, so it must be static.
 * Whatever differs from call to call is a parameter: a name in the text, which the caller binds to
 * a tensor, a number, a type, some axes or a reduction.
 *
 *   GT_COMPUTE (call, "wide(x) / sum(wide(x), axes, keepdims=true) * scale",
 *               GT_TENSOR ("x", tensor), GT_TYPE ("wide", GT_F32), GT_AXES ("axes", GT_AXIS (1)),
 *               GT_NUMBER ("scale", 0.5))
 *
 * computes what a user would write as `f32(x) / sum(f32(x), 1, keepdims=true) * scale`. Where a flag is
 * bound, `a if flag else b` becomes a or b, and the other one's names need not be bound. */

#include "core/tensor.h"
#include "ir/graph.h"

typedef enum
{
  /* These stay inputs of the graph, so a new value needs no new plan. */
  GT_NAMED_TENSOR,
  GT_NAMED_NUMBER,
  /* The rest are built into the graph. */
  GT_NAMED_CONVERTED, /* a tensor, which is cast to the type @code */
  GT_NAMED_CONSTANT,
  GT_NAMED_OPERATION, /* these three are called as functions */
  GT_NAMED_TYPE,
  GT_NAMED_REDUCTION,
} GtNamedKind;

/* What a name in a formula stands for. A list of these ends with a name of NULL, and the first with a
 * name counts. The macros below make one of each kind. */
typedef struct
{
  const gchar *name;
  GTensor *tensor;
  GtNamedKind kind;
  /* As in a GtNode. */
  gint code;
  GTensorScalar value;
  GtAxes axes;
  gboolean keeps_dimensions;
} GtNamed;

#define GT_BIND(name, how, ...) ((GtNamed){ name, .kind = GT_NAMED_##how, __VA_ARGS__ })
#define GT_TENSOR(name, operand) GT_BIND (name, TENSOR, .tensor = operand)
#define GT_CONVERTED(name, operand, type) GT_BIND (name, CONVERTED, .tensor = operand, .code = type)
#define GT_NUMBER(name, number) GT_BIND (name, NUMBER, .value = GT_DOUBLE (number))
#define GT_CONSTANT(name, scalar) GT_BIND (name, CONSTANT, .value = scalar)
#define GT_FLAG(name, truth) GT_CONSTANT (name, GT_BOOLEAN_VALUE (truth))
#define GT_AXES(name, axes) GT_CONSTANT (name, GT_UINT64 (axes))
#define GT_OPERATOR(name, op) GT_BIND (name, OPERATION, .code = op)
#define GT_TYPE(name, type) GT_BIND (name, TYPE, .code = type)
#define GT_REDUCTION(name, reduction, axes, keeps)                                                 \
  GT_BIND (name, REDUCTION, reduction, GT_DOUBLE (0), axes, keeps)

/* A type that is bound to this name is the one that every output is rounded to. */
#define GT_OUTPUT_TYPE "->"

/* The index of @name in @named, or that of the list's end. */
gint gt_find_named (const GtNamed *named, const gchar *name);

/* The graph of @formula with its parameters bound, through the cache. Other names stay inputs. */
GtGraph *gt_bind_formula (GtCall *call, const gchar *formula, const GtNamed *named);

/* For a name in a formula that nothing binds, which is a slip in the library's own source. */
static inline gboolean
gt_fail_unbound (GtCall *call, const gchar *name)
{
  return gt_fail (call, SYNTAX, "its formula has the unknown name '%s'", name);
}
