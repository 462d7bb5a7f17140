#pragma once

/* Terms: what the type checker knows of a value while it builds a typed graph. */

#include "core/promotion.h"
#include "ir/simplify.h"

/* What is known of a node. */
typedef struct
{
  /* NULL after a failure. Where the type is a half, the value may be wider and not yet rounded. */
  GtValue *value;
  GtType type;
  gboolean is_literal;
  const gchar *const *names;
  /* For a literal, as in a GtOperand. */
  const GtBig *big;
  gboolean may_be_integer;
} GtTerm;

typedef struct
{
  GtCall *call;
  GtTypedGraph *typed;
  /* Owns the terms' lists of names and big integers. */
  GPtrArray *owned;
  /* Owns the GError of each number that turned out to have no value. */
  GPtrArray *faults;
  /* Set on meeting a literal whose value matters here, and isn't known until the typed graph runs. */
  gboolean lacks_values;
} GtChecker;

void gt_checker_init (GtChecker *self, GtCall *call, GtTypedGraph *typed);
void gt_checker_clear (GtChecker *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtChecker, gt_checker_clear)

static inline GtTerm
gt_term_of (GtValue *value)
{
  return (GtTerm){ .value = value, .type = value->type };
}

static inline GtDimensions
gt_term_dimensions (GtTerm term)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a failed call has terms without. */
  return (GtDimensions){ term.value->shape->rank, term.value->shape->lengths, term.names };
}

/* Like the eager calls, these do nothing once the call has failed. */
GtTerm gt_term_literal (GtChecker *self, GTensorScalar value);
GtTerm gt_term_apply (GtChecker *self, GtOp op, const GtTerm *terms);
GtTerm gt_term_cast (GtChecker *self, GtTerm term, GtType type);
GtTerm
gt_term_reduce (GtChecker *self, GtReduction reduction, GtTerm term, GtAxes axes, GtAxes dropped);

#define GT_TERM(checker, name, ...)                                                                \
  gt_term_apply (checker, GT_OP_##name, (GtTerm[GT_MAX_ARITY]){ __VA_ARGS__ })
