/* einsum, as sums of single operands and then products of pairs.
 *
 * Take "ij,jk,kl->i". Only the third operand has the label l, so it is first summed along l. Pairs are
 * then multiplied, the pair that shrinks the data most going first: here probably "jk" and "k", which
 * gives "j", and then "ij" and "j". A label is summed as soon as no other term has it. */

#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/products/einsum-parse.h"
#include "ops/products/matmul.h"
#include "ops/reduce/reduce.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

#include <string.h>
#include <tensor-glib/gtensor-products.h>

/* The next pair is chosen among this many terms, so that planning is linear in their number. */
#define MAX_CANDIDATES 32

/* An unnamed tensor with one axis for each of its labels. */
typedef struct
{
  GTensor *tensor;
  GtLabels order;
  GtAxes set;
} Term;

typedef struct
{
  GtCall *call;
  GtEquation equation;
  GtType type;
  gint64 lengths[GT_MAX_RANK];
  const gchar *names[GT_MAX_RANK];
  /* How many terms have each label, the output being one. */
  gint64 n_holders[GT_MAX_RANK];
} Einsum;

static gint
find_label (const GtLabels *order, gint label)
{
  const guint8 *found = memchr (order->labels, label, order->rank);

  return found != NULL ? (gint) (found - order->labels) : -1;
}

static void
append_labels (GtLabels *to, const GtLabels *from, GtAxes wanted)
{
  for (gint i = 0; i < from->rank; i++)
    if (wanted & GT_AXIS (from->labels[i]))
      to->labels[to->rank++] = from->labels[i];
}

static void
count_holder (Einsum *self, const GtLabels *order, gint change)
{
  for (gint i = 0; i < order->rank; i++)
    self->n_holders[order->labels[i]] += change;
}

/* The set of labels that no more than @n terms have. */
static GtAxes
held_by (const Einsum *self, gint n)
{
  GtAxes set = 0;

  for (gint label = 0; label < GT_MAX_RANK; label++)
    set |= self->n_holders[label] <= n ? GT_AXIS (label) : 0;
  return set;
}

/* Notes the length and the name of each label of @operand, and checks them against those known. */
static void
measure_labels (Einsum *self, GTensor *operand, const GtLabels *order)
{
  for (gint axis = 0; axis < order->rank; axis++)
    {
      gint label = order->labels[axis];
      gint64 length = operand->array.shape[axis];
      gint64 known = self->lengths[label];
      const gchar *name = gt_tensor_name (operand, axis);
      gint first = find_label (order, label);

      /* A length of 1 broadcasts between operands, but not along a diagonal. */
      if ((known != length && known != 1 && length != 1) || operand->array.shape[first] != length)
        gt_report (self->call, GTENSOR_ERROR_SHAPE,
                   "the label '%c' has both lengths %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT,
                   self->equation.letters[label],
                   first < axis ? operand->array.shape[first] : known, length);
      self->lengths[label] = length != 1 ? length : known;

      /* The axes of a diagonal can't share a name, so the diagonal has none. */
      if (name == NULL || first < axis
          || memchr (order->labels + axis + 1, label, order->rank - axis - 1) != NULL)
        continue;
      if (gt_names_conflict (self->names[label], name))
        gt_report (self->call, GTENSOR_ERROR_NAME,
                   "the label '%c' is on axes named both '%s' and '%s'",
                   self->equation.letters[label], self->names[label], name);
      self->names[label] = name;
    }
}

/* Takes the diagonal of repeated labels, and leaves out axes that are broadcast. */
static Term
make_term (const Einsum *self, GTensor *operand, const GtLabels *order)
{
  Term term = { 0 };
  GtLayout layout = { 0 };

  gt_layout_init (&layout, operand->array.offset);
  for (gint axis = 0; axis < order->rank; axis++)
    {
      gint label = order->labels[axis];
      gint64 stride = gt_array_broadcast_stride (&operand->array, order->rank, axis);

      if (term.set & GT_AXIS (label))
        layout.strides[find_label (&term.order, label)] += stride;
      else if (operand->array.shape[axis] == self->lengths[label])
        {
          gt_layout_append (&layout, self->lengths[label], stride, NULL);
          term.order.labels[term.order.rank++] = label;
          term.set |= GT_AXIS (label);
        }
    }
  term.tensor = gt_tensor_view (operand, &layout);
  return term;
}

/* A view of @term with its axes in @order. */
static GTensor *
arrange (const Einsum *self, const Term *term, const GtLabels *order)
{
  gint axes[GT_MAX_RANK] = { 0 };

  for (gint i = 0; i < order->rank; i++)
    axes[i] = find_label (&term->order, order->labels[i]);
  return gt_permute (self->call, term->tensor, axes);
}

/* Sums @term over the labels that neither another term nor the output has. */
static void
sum_own_labels (Einsum *self, Term *term)
{
  GtAxes own = term->set & held_by (self, 1);
  GtLabels kept = { 0 };
  GtAxes axes = 0;

  if (own == 0)
    return;
  for (gint axis = 0; axis < term->order.rank; axis++)
    axes |= own & GT_AXIS (term->order.labels[axis]) ? GT_AXIS (axis) : 0;
  gt_replace (&term->tensor, gt_reduce_as (self->call, GT_REDUCE_SUM, term->tensor, self->type,
                                           self->type, axes, FALSE));
  append_labels (&kept, &term->order, ~own);
  term->order = kept;
  term->set &= ~own;
}

static gdouble
count_elements (const Einsum *self, GtAxes set)
{
  gdouble count = 1;

  for (; set != 0; set &= set - 1)
    count *= (gdouble) self->lengths[__builtin_ctzll (set)];
  return count;
}

/* Greedy: among the pairs that share a label, the one that shrinks the data most. */
static void
choose_pair (const Einsum *self, const Term *terms, gsize n_terms, gsize pair[2])
{
  GtAxes summable = held_by (self, 2);
  gboolean best_shares = FALSE;
  gdouble best = INFINITY;

  pair[0] = 0;
  pair[1] = 1;
  for (gsize j = 1; j < MIN (n_terms, MAX_CANDIDATES); j++)
    for (gsize i = 0; i < j; i++)
      {
        GtAxes shared = terms[i].set & terms[j].set;
        gdouble growth = count_elements (self, (terms[i].set | terms[j].set) & ~(shared & summable))
                         - count_elements (self, terms[i].set)
                         - count_elements (self, terms[j].set);

        if ((shared != 0) > best_shares || ((shared != 0) == best_shares && growth < best))
          {
            best_shares = shared != 0;
            best = growth;
            pair[0] = i;
            pair[1] = j;
          }
      }
}

/* Replaces @b with the product of both, and empties @a. */
static void
multiply_pair (Einsum *self, Term *a, Term *b)
{
  GtAxes shared = a->set & b->set;
  GtAxes summed = shared & held_by (self, 2);
  g_autoptr (GTensor) left = NULL;
  g_autoptr (GTensor) right = NULL;
  GtLabels batch = { 0 };
  GtLabels of_a;
  GtLabels of_b;
  GtLabels result;

  /* These are the orders of gt_contract(): [batch, own, summed] times [batch, summed, own]. */
  append_labels (&batch, &a->order, shared & ~summed);
  of_a = of_b = batch;
  append_labels (&of_a, &a->order, ~shared);
  result = of_a;
  append_labels (&result, &b->order, ~shared);
  append_labels (&of_a, &a->order, summed);
  append_labels (&of_b, &a->order, summed);
  append_labels (&of_b, &b->order, ~shared);
  left = arrange (self, a, &of_a);
  right = arrange (self, b, &of_b);

  if (summed != 0)
    gt_replace (&b->tensor, gt_contract (self->call, left, right, batch.rank,
                                         __builtin_popcountll (summed), self->type));
  else
    {
      gt_replace (&left, gt_as_type (self->call, left, self->type));
      gt_replace (&left, gt_append_axes (self->call, left, result.rank - of_a.rank));
      gt_replace (&right, gt_insert_axes (self->call, right,
                                          GT_FIRST_AXES (of_a.rank) & ~GT_FIRST_AXES (batch.rank)));
      gt_replace (&b->tensor, gt_binary (self->call, GT_OP_multiply, left, right));
    }
  g_clear_object (&a->tensor);
  count_holder (self, &a->order, -1);
  count_holder (self, &b->order, -1);
  count_holder (self, &result, 1);
  b->order = result;
  b->set = (a->set | b->set) & ~summed;
}

static GTensor *
evaluate (Einsum *self, Term *terms, gsize n_terms)
{
  count_holder (self, &self->equation.output, 1);
  for (gsize i = 0; i < n_terms; i++)
    count_holder (self, &terms[i].order, 1);
  for (gsize i = 0; i < n_terms; i++)
    sum_own_labels (self, &terms[i]);

  for (; n_terms > 1; terms++, n_terms--)
    {
      gsize pair[2];

      choose_pair (self, terms, n_terms, pair);
      multiply_pair (self, &terms[pair[0]], &terms[pair[1]]);
      memmove (terms + 1, terms, pair[0] * sizeof *terms);
    }
  gt_replace (&terms->tensor, arrange (self, terms, &self->equation.output));
  return terms->tensor;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
GT_DECLARE (einsum, ((text, equation), (tensors, operands)))
{
  g_autofree GtLabels *inputs = NULL;
  g_autofree Term *terms = NULL;
  Einsum self = { .call = call };
  g_autoptr (GTensor) result = NULL;
  GtLayout layout;
  GtType type;

  if (!gt_check_all_usable (call, operands.items, operands.length)
      || !gt_check_room_for (call, operands.length, 1024))
    return NULL;
  inputs = self.equation.inputs = g_new (GtLabels, operands.length);
  terms = g_new (Term, operands.length);
  if (!gt_parse_equation (call, equation, operands.items, operands.length, &self.equation))
    return NULL;
  for (gint label = 0; label < GT_MAX_RANK; label++)
    self.lengths[label] = 1;
  for (gsize i = 0; i < operands.length; i++)
    measure_labels (&self, operands.items[i], &inputs[i]);
  if (call->failed)
    return NULL;

  type = gt_result_type (operands.items, operands.length);
  self.type = gt_type_arithmetic (type);
  for (gsize i = 0; i < operands.length; i++)
    {
      terms[i] = make_term (&self, operands.items[i], &inputs[i]);
      if (operands.items[i]->is_literal && gt_check_assignable (call, operands.items[i], type))
        gt_replace (&terms[i].tensor, gt_as_type (call, operands.items[i], type));
    }
  result = evaluate (&self, terms, operands.length);
  gt_replace (&result, gt_as_type (call, result, type));
  if (result == NULL)
    return NULL;

  gt_layout_init_tensor (&layout, result, 0);
  for (gint axis = 0; axis < layout.rank; axis++)
    layout.names[axis] = self.names[self.equation.output.labels[axis]];
  return gt_check_unique_names (call, &layout) ? gt_tensor_view (result, &layout) : NULL;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

/**
 * gtensor_einsum:
 * @equation: a word of letters for each operand's axes, separated by commas, such as
 *   `bij,bjk->bik`
 * @operands: (array length=n_operands): the tensors
 * @n_operands: the length of @operands
 * @error: return location for a #GError, or %NULL
 *
 * Multiplies tensors whose axes are labelled, and sums over the labels that the output lacks.
 * Without `->`, the output has the labels that appear once, in ASCII order. A label that is
 * repeated in one operand takes a diagonal, and `...` stands for any further axes, which
 * broadcast. There may be 64 labels in all.
 *
 * Operands are multiplied in pairs, the pair that shrinks the data most going first. An output
 * axis has the name of the axes with its label, which must agree.
 *
 * Returns: (transfer full): the result, which is a view if it needs no arithmetic, or %NULL on
 *   error
 *
 * Since: 1.0
 */
GTensor *
gtensor_einsum (const gchar *equation, GTensor *const *operands, gsize n_operands, GError **error)
{
  return GT_INVOKE (einsum, equation, (GtTensors){ operands, n_operands });
}
