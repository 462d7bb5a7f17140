/* Reverse-mode differentiation of a typed graph. The values are visited from last to first, and each
 * adds its share to the gradients of its operands. An elementwise operation's rule is the formula in
 * core/operations.def: for `y = exp(x)` it is `g * out`. The rules for reductions are here. */

#include "ir/differentiate.h"

#include "core/reduction.h"
#include "ir/cache.h"
#include "ir/check.h"
#include "ir/text.h"
#include "runtime/headroom.h"

#include <float.h>
#include <string.h>

/* What is known of a value of the typed graph that is being differentiated. */
typedef struct
{
  /* The same value in the derivative, and its gradient so far. */
  GtValue *copy;
  GtValue *gradient;
  gboolean is_active;
} Facts;

typedef struct
{
  GtChecker checker;
  GtTypedGraph *typed;
  Facts *facts;
} Differentiator;

#define TERM(name, ...) GT_TERM (&self->checker, name, __VA_ARGS__)
#define NUMBER(value) gt_term_literal (&self->checker, GT_DOUBLE (value))

static const GtShape *
own_shape (Differentiator *self, const GtValue *value)
{
  return gt_typed_graph_shape (self->typed, value->shape->lengths, value->shape->rank);
}

static GtTerm
copy_of (const Differentiator *self, const GtValue *value)
{
  g_assert (value != NULL);
  return gt_term_of (self->facts[value->index].copy);
}

/* Adds @gradient, which broadcasts to @space, to that of @value, which does too. */
static void
accumulate (Differentiator *self, const GtValue *value, GtValue *gradient, const GtShape *space)
{
  GtValue **total = &self->facts[value->index].gradient;
  GtType type = gt_type_arithmetic (value->type);
  gint n_added = space->rank - value->shape->rank;
  GtAxes axes = gt_broadcast_axes (gt_shape_dimensions (value->shape), gt_shape_dimensions (space));

  gradient = gt_typed_graph_expand (self->typed, gt_typed_graph_cast (self->typed, gradient, type),
                                    0, space);
  if (axes != 0)
    gradient = gt_typed_graph_reduce (self->typed, GT_REDUCE_SUM, type, gradient, axes,
                                      GT_FIRST_AXES (n_added));
  *total = *total == NULL ? gradient
                          : gt_typed_graph_apply (self->typed, GT_OP_add, type,
                                                  (GtValue *[]){ *total, gradient });
}

static gboolean
is_ordinary_constant (const GtValue *value)
{
  return value->kind == GT_VALUE_CONSTANT
         && isnormal (gt_scalar_load (value->type, &value->constant).value.real);
}

static gboolean
has_finite_slope (const GtValue *value, gint operand)
{
  switch (value->code)
    {
    case GT_OP_add:
    case GT_OP_subtract:
    case GT_OP_negative:
    case GT_OP_where:
    case GT_OP_minimum:
    case GT_OP_maximum:
    case GT_OP_clip:
      return TRUE;
    case GT_OP_multiply:
      return is_ordinary_constant (value->operands[1 - operand]);
    case GT_OP_divide:
      return is_ordinary_constant (value->operands[1]);
    default:
      return FALSE;
    }
}

/* 0 times an infinite or undefined slope is 0 here, or the branch that a `where` didn't take would
 * spoil the one that it did. Masking wherever the gradient is 0 would spoil second derivatives. */
static GtTerm
mask (Differentiator *self, GtTerm product, GtTerm gradient)
{
  return TERM (where, TERM (logical_and, TERM (eq, gradient, NUMBER (0)), TERM (isnan, product)),
               NUMBER (0), product);
}

static void
differentiate_apply (Differentiator *self, const GtValue *value, GtTerm gradient)
{
  g_autoptr (GtGraph) rules =
      gt_parse_formula (GT_CALL ("", NULL), gt_operations[value->code].derivatives);
  GtTerm inputs[GT_MAX_ARITY + 2];
  GtTerm products[GT_MAX_ARITY];

  for (guint i = 0; i < rules->inputs->len; i++)
    {
      gchar initial = ((const GtNode *) rules->inputs->pdata[i])->name[0];

      inputs[i] = initial == 'g'
                      ? gradient
                      : copy_of (self, initial == 'o' ? value : value->operands[initial - 'a']);
    }
  gt_checker_add_graph (&self->checker, rules, inputs, products);

  for (gint i = 0; value->operands[i] != NULL; i++)
    if (self->facts[value->operands[i]->index].is_active && !products[i].is_literal)
      accumulate (
          self, value->operands[i],
          (has_finite_slope (value, i) ? products[i] : mask (self, products[i], gradient)).value,
          own_shape (self, value));
}

/* Gives @term, which has the shape of the result of @reduction, the reduced axes again. */
static GtTerm
restore (Differentiator *self, const GtValue *reduction, GtTerm term, GtType type)
{
  const GtShape *whole = reduction->operands[0]->shape;
  GtLayout kept;

  gt_reduce_dimensions (gt_shape_dimensions (whole), reduction->axes, 0, &kept);
  return gt_term_of (gt_typed_graph_cast (
      self->typed,
      gt_typed_graph_expand (self->typed, term.value, reduction->dropped,
                             gt_typed_graph_shape (self->typed, kept.shape, kept.rank)),
      type));
}

static GtTerm
reduce_along (Differentiator *self, const GtValue *reduction, GtReduction how, GtTerm term)
{
  return gt_term_reduce (&self->checker, how, term, reduction->axes, 0);
}

/* Ties share evenly, and a NaN that was chosen counts as one of them. */
static GtTerm
share_among_extremes (Differentiator *self, const GtValue *value, GtTerm x, GtTerm gradient)
{
  GtTerm is_chosen = TERM (eq, x, restore (self, value, copy_of (self, value), x.type));

  if (value->code == GT_REDUCE_MIN || value->code == GT_REDUCE_MAX)
    is_chosen = TERM (logical_or, is_chosen, TERM (isnan, x));
  return TERM (where, is_chosen,
               TERM (divide, gradient, reduce_along (self, value, GT_REDUCE_SUM, is_chosen)),
               NUMBER (0));
}

/* Whether @x is f64 that wasn't widened, and so may lie near the ends of that type's range. */
static gboolean
has_full_range (GtTerm x)
{
  return x.type == GT_F64
         && (x.value->kind != GT_VALUE_CAST || x.value->operands[0]->type == GT_C128);
}

/* The exponent, in base 2, by which to move the product of @factors so that it is well within range. No
 * quotient of a product that needs more than 1200 is in range either. */
static GtTerm
find_shift (Differentiator *self, const GtValue *value, GtTerm factors)
{
  GtTerm logarithms = TERM (log2, TERM (abs, factors));
  GtTerm exponent = TERM (floor, reduce_along (self, value, GT_REDUCE_SUM, logarithms));
  GtTerm shift = TERM (subtract, TERM (clip, exponent, NUMBER (-950), NUMBER (950)), exponent);

  return TERM (clip, shift, NUMBER (-1200), NUMBER (1200));
}

/* @scale times the product of @factors, over each of them. Where the product is near an end of the range
 * or past it, the factors that drove it there share out a shift, each by one `step`. Elsewhere that is 1.
 * The whole shift may itself be out of range, so it is divided out in two halves. */
static GtTerm
divide_product_by_each (Differentiator *self, const GtValue *value, GtTerm factors, GtTerm scale)
{
  GtTerm shift = find_shift (self, value, factors);
  GtTerm shares =
      TERM (eq, TERM (gt, TERM (abs, factors), NUMBER (1)), TERM (lt, shift, NUMBER (0)));
  GtTerm count =
      gt_term_cast (&self->checker, reduce_along (self, value, GT_REDUCE_SUM, shares), GT_F64);
  GtTerm bits = TERM (clip, TERM (divide, shift, TERM (maximum, count, NUMBER (1))), NUMBER (-1000),
                      NUMBER (1000));
  GtTerm step = TERM (exp2, bits);
  /* A subnormal factor would be rounded by any step but a power of two. */
  GtTerm is_subnormal =
      TERM (logical_and, shares, TERM (lt, TERM (abs, factors), NUMBER (DBL_MIN)));
  GtTerm n_subnormal = reduce_along (self, value, GT_REDUCE_SUM, is_subnormal);
  GtTerm exact_step = TERM (exp2, TERM (floor, bits));
  GtTerm steps = TERM (where, is_subnormal, exact_step, TERM (where, shares, step, NUMBER (1)));
  GtTerm half = TERM (
      multiply, TERM (pow, step, TERM (divide, TERM (subtract, count, n_subnormal), NUMBER (2))),
      TERM (exp2, TERM (multiply, TERM (divide, TERM (floor, bits), NUMBER (2)), n_subnormal)));
  GtTerm product = reduce_along (self, value, GT_REDUCE_PROD, TERM (multiply, factors, steps));
  GtTerm quotients = TERM (divide, TERM (multiply, product, scale), factors);

  return TERM (divide, TERM (divide, quotients, half), half);
}

/* The product of the other elements, as the whole product over this one.
 *
 * Two kinds of element are set aside, so that nothing is divided by them. One is the zeros. The other is
 * the element of least magnitude, unless it has an equal: the derivative of its quotient has two terms
 * that cancel, whose rounding could be greater than every true second derivative. In the product, a
 * constant `unit` stands for each such element. It comes back as the sum of those that remain, which has
 * the right derivative. */
static GtTerm
multiply_others (Differentiator *self, const GtValue *value, GtTerm x)
{
  GtTerm product = restore (self, value, copy_of (self, value), GT_F64);
  GtTerm least = reduce_along (self, value, GT_REDUCE_MIN, TERM (abs, x));
  GtTerm has_zero = TERM (eq, least, NUMBER (0));
  GtTerm is_least = TERM (eq, TERM (abs, x), least);
  GtTerm n_least = reduce_along (self, value, GT_REDUCE_SUM, is_least);
  GtTerm sets_aside = TERM (logical_or, has_zero, TERM (eq, n_least, NUMBER (1)));
  GtTerm is_aside = TERM (logical_and, is_least, sets_aside);
  GtTerm n_others = TERM (subtract, TERM (multiply, n_least, sets_aside), is_aside);
  /* A normal power of two near the element keeps the product in range. Narrower types have room. */
  GtTerm unit = x.type == GT_F64 ? TERM (where, has_zero, NUMBER (1),
                                         TERM (exp2, TERM (clip, TERM (floor, TERM (log2, least)),
                                                           NUMBER (-1022), NUMBER (1023))))
                                 : NUMBER (1);
  GtTerm factors = gt_term_cast (&self->checker, TERM (where, is_aside, unit, x), GT_F64);
  GtTerm aside = TERM (where, is_aside, TERM (divide, x, unit), NUMBER (0));
  GtTerm others_aside = TERM (subtract, reduce_along (self, value, GT_REDUCE_SUM, aside), aside);
  GtTerm scale = TERM (where, TERM (eq, n_others, NUMBER (0)), NUMBER (1),
                       TERM (where, TERM (eq, n_others, NUMBER (1)), others_aside, NUMBER (0)));
  GtTerm others =
      x.type == GT_F64
          ? divide_product_by_each (self, value, factors, scale)
          : TERM (multiply, scale,
                  TERM (divide, reduce_along (self, value, GT_REDUCE_PROD, factors), factors));

  /* Where the product is 0, any infinity among the others is only an overflow. */
  return mask (self, others, product);
}

/* The gradient of a mean of squares, or of its root. A root of 0 has a corner, as abs has, and passes
 * on zeros. Far from 1, the root and the elements are measured in a unit that keeps them in range. */
static GtTerm
differentiate_squares (Differentiator *self, const GtValue *value, GtTerm x, GtTerm gradient)
{
  gint64 count = gt_count_along (gt_term_dimensions (x), value->axes);
  GtTerm factor =
      TERM (divide, gradient, NUMBER (gt_reduction_divisor (count, value->constant.real)));
  GtTerm unit = NUMBER (1);
  GtTerm distance;

  if (gt_reduction_takes_root (value->code))
    {
      GtTerm root = restore (self, value, copy_of (self, value), GT_F64);
      GtTerm is_zero = TERM (eq, root, NUMBER (0));

      root = TERM (where, is_zero, NUMBER (1), root);
      if (has_full_range (x))
        unit = TERM (where, TERM (gt, root, NUMBER (0x1p300)), NUMBER (0x1p-600),
                     TERM (where, TERM (lt, root, NUMBER (0x1p-300)), NUMBER (0x1p600), unit));
      factor =
          TERM (where, is_zero, NUMBER (0), TERM (divide, factor, TERM (multiply, root, unit)));
    }
  else
    factor = TERM (multiply, factor, NUMBER (2));

  distance = TERM (multiply, x, unit);
  if (value->code == GT_REDUCE_VARIANCE || value->code == GT_REDUCE_DEVIATION)
    distance = TERM (subtract, distance,
                     TERM (multiply, reduce_along (self, value, GT_REDUCE_MEAN, x), unit));
  return TERM (multiply, factor, distance);
}

static GtTerm
differentiate_reduction (Differentiator *self, const GtValue *value, GtTerm gradient)
{
  GtTerm x = copy_of (self, value->operands[0]);

  gradient = restore (self, value, gradient, x.type);
  switch (value->code)
    {
    case GT_REDUCE_SUM:
      return gradient;
    case GT_REDUCE_MEAN:
      return TERM (divide, gradient,
                   NUMBER ((gdouble) gt_count_along (gt_term_dimensions (x), value->axes)));
    case GT_REDUCE_NANSUM:
      return TERM (where, TERM (isnan, x), NUMBER (0), gradient);
    case GT_REDUCE_NANMEAN:
      return TERM (
          where, TERM (isnan, x), NUMBER (0),
          TERM (divide, gradient, reduce_along (self, value, GT_REDUCE_SUM, TERM (eq, x, x))));
    case GT_REDUCE_PROD:
      return gt_count_along (gt_term_dimensions (x), value->axes) > 1
                 ? TERM (multiply, gradient, multiply_others (self, value, x))
                 : gradient;
    case GT_REDUCE_MEAN_SQUARE:
      return mask (self, differentiate_squares (self, value, x, gradient), gradient);
    default:
      return gt_reduction_sums_squares (value->code)
                 ? differentiate_squares (self, value, x, gradient)
                 : share_among_extremes (self, value, x, gradient);
    }
}

static void
differentiate_expand (Differentiator *self, const GtValue *value, GtValue *gradient)
{
  const GtValue *operand = value->operands[0];
  gint n_added = value->shape->rank - operand->shape->rank - __builtin_popcountll (value->axes);

  if (value->axes != 0)
    gradient = gt_typed_graph_reduce (self->typed, GT_REDUCE_SUM, gradient->type, gradient,
                                      value->axes << n_added, value->axes << n_added);
  accumulate (self, operand, gradient, gradient->shape);
}

static void
pass_back (Differentiator *self, const GtValue *value, GtValue *gradient)
{
  const GtValue *operand = value->operands[0];

  if (operand == NULL)
    return;
  if (value->kind == GT_VALUE_APPLY)
    differentiate_apply (self, value, gt_term_of (gradient));
  else if (value->kind == GT_VALUE_REDUCE)
    accumulate (self, operand, differentiate_reduction (self, value, gt_term_of (gradient)).value,
                own_shape (self, operand));
  else if (value->kind == GT_VALUE_EXPAND)
    differentiate_expand (self, value, gradient);
  else
    accumulate (self, operand, gradient, gradient->shape);
}

/* Outputs are read back, and everything else is computed again if a rule needs it. */
static void
copy_values (Differentiator *self, const GtTypedGraph *source, const gboolean *wanted)
{
  for (guint i = 0; i < source->outputs->len; i++)
    {
      const GtValue *value = gt_typed_graph_output (source, i)->value;

      if (value->operands[0] != NULL)
        self->facts[value->index].copy = gt_typed_graph_input (
            self->typed, source->n_inputs + i, value->type, own_shape (self, value));
    }
  for (guint index = 0; index < source->values->len; index++)
    {
      GtValue model = *gt_typed_graph_value (source, index);
      Facts *facts = &self->facts[index];

      facts->is_active = model.kind == GT_VALUE_INPUT && wanted[model.code];
      for (GtValue **operand = model.operands; *operand != NULL; operand++)
        {
          facts->is_active |=
              self->facts[(*operand)->index].is_active && gt_type_is (model.type, GT_INEXACT);
          *operand = self->facts[(*operand)->index].copy;
        }
      model.shape = own_shape (self, &model);
      if (facts->copy == NULL)
        facts->copy = gt_typed_graph_add (self->typed, model);
    }
}

/* FALSE on meeting a complex number. */
static gboolean
propagate (Differentiator *self, const GtTypedGraph *source, const gboolean *given)
{
  guint first_gradient = source->n_inputs + source->outputs->len;

  for (guint i = 0; i < source->outputs->len; i++)
    {
      const GtValue *value = gt_typed_graph_output (source, i)->value;
      const GtShape *shape = own_shape (self, value);

      if (given[i] && self->facts[value->index].is_active)
        accumulate (self, value,
                    gt_typed_graph_input (self->typed, first_gradient + i, value->type, shape),
                    shape);
    }
  for (guint index = source->values->len; index-- > 0;)
    {
      const GtValue *value = gt_typed_graph_value (source, index);

      if (self->facts[index].gradient == NULL)
        continue;
      if (gt_type_is (value->type, GT_COMPLEX)
          || (value->operands[0] != NULL && gt_type_is (value->operands[0]->type, GT_COMPLEX)))
        return FALSE;
      pass_back (self, value, self->facts[index].gradient);
    }
  return TRUE;
}

static GtGradientSource
add_source (Differentiator *self, const GtTypedGraph *source, const GtValue *input)
{
  GtValue *gradient = self->facts[input->index].gradient;

  if (gradient == NULL)
    gradient = gt_typed_graph_expand (
        self->typed, gt_typed_graph_constant (self->typed, GT_INT64 (0), input->type), 0,
        own_shape (self, input));
  gradient = gt_typed_graph_cast (self->typed, gradient, input->type);
  if (gradient->kind == GT_VALUE_INPUT
      && (guint) gradient->code >= source->n_inputs + source->outputs->len)
    return (GtGradientSource){ TRUE, gradient->code - source->n_inputs - source->outputs->len };
  gt_typed_graph_add_output (self->typed, gradient, NULL, FALSE);
  return (GtGradientSource){ FALSE, self->typed->outputs->len - 1 };
}

static GtDerivative *
build_derivative (const GtTypedGraph *source, const gboolean *wanted, const gboolean *given)
{
  GtDerivative *derivative = g_atomic_rc_box_new0 (GtDerivative);
  GtTypedGraph *typed = gt_typed_graph_new (source->n_inputs + 2 * source->outputs->len, TRUE);
  Differentiator self = { .typed = typed, .facts = g_new0 (Facts, source->values->len) };

  *derivative = (GtDerivative){ typed, g_new (GtGradientSource, source->n_inputs),
                                g_new0 (gboolean, typed->n_inputs), FALSE };
  for (guint i = 0; i < source->n_inputs; i++)
    derivative->sources[i] = (GtGradientSource){ FALSE, GT_NO_SOURCE };
  gt_checker_init (&self.checker, GT_CALL ("", NULL), typed);
  copy_values (&self, source, wanted);
  derivative->is_complex = !propagate (&self, source, given);
  for (guint index = 0; index < source->values->len && !derivative->is_complex; index++)
    if (gt_typed_graph_value (source, index)->kind == GT_VALUE_INPUT && self.facts[index].is_active)
      derivative->sources[gt_typed_graph_value (source, index)->code] =
          add_source (&self, source, gt_typed_graph_value (source, index));
  gt_checker_clear (&self.checker);
  g_free (self.facts);

  gt_typed_graph_finish (typed);
  for (guint index = 0; index < typed->values->len; index++)
    if (gt_typed_graph_value (typed, index)->kind == GT_VALUE_INPUT)
      derivative->is_read[gt_typed_graph_value (typed, index)->code] = TRUE;
  return derivative;
}

gboolean
gt_check_room_for_derivative (GtCall *call, const GtTypedGraph *typed)
{
  return gt_check_room_for (call, (gsize) typed->values->len + typed->outputs->len, 4096);
}

GtDerivative *
gt_differentiate (const GtTypedGraph *typed, const gboolean *wanted, const gboolean *given)
{
  GtDerivative *derivative;
  g_auto (GtKey) key;

  gt_key_init (&key, GT_CACHED_DERIVATIVE);
  gt_key_append_number (&key, typed->serial);
  gt_key_append (&key, wanted, typed->n_inputs * sizeof *wanted);
  gt_key_append (&key, given, typed->outputs->len * sizeof *given);
  derivative = gt_cache_look_up (&key);
  if (derivative == NULL)
    {
      derivative = build_derivative (typed, wanted, given);
      gt_cache_insert (&key, derivative, (GDestroyNotify) gt_derivative_unref,
                       gt_typed_graph_cost (derivative->typed));
    }
  return derivative;
}

static void
clear_derivative (gpointer data)
{
  GtDerivative *self = data;

  gt_typed_graph_unref (self->typed);
  g_free (self->sources);
  g_free (self->is_read);
}

void
gt_derivative_unref (GtDerivative *self)
{
  g_atomic_rc_box_release_full (self, clear_derivative);
}
