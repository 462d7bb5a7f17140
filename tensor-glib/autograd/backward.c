/* The backward pass: the records in reverse order of their making, each through its rule. */

#include "autograd/backward.h"

#include "autograd/total.h"
#include "core/scope.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/data/transfer.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

typedef struct
{
  gboolean is_target;
  /* Whether a target lies behind it, so that its rule has to run. */
  gboolean leads_on;
  /* For a view, the tensor that its gradient is a piece of, and which piece. A view of a view passes
   * over the one between, unless that is a target. */
  const GtEdge *base;
  GtPick *pick;
  /* For each output, the sum of what its users have passed back. */
  GtTotal totals[];
} State;

typedef struct
{
  GtCall *call;
  GPtrArray *order;
  GHashTable *states;
} Pass;

static void
free_state (gpointer data)
{
  State *state = data;

  g_free (state->pick);
  g_free (state);
}

typedef struct
{
  GtCall *call;
  guint64 oldest;
  gsize n_seen;
} Walk;

static gpointer
get_input (gconstpointer node, guint i, gpointer data)
{
  const GtRecord *record = node;
  Walk *walk = data;
  GtRecord *input;

  if (i == 0)
    gt_check_growth (walk->call, walk->n_seen++, 96);
  if (i == record->n_inputs || walk->call->failed)
    return NULL;
  input = record->inputs[i].record;
  /* The walk has seen the record itself, and so passes over it. */
  return input != NULL && input->serial >= walk->oldest ? input : (gpointer) record;
}

/* @root and the records behind it, each after its inputs, back to the serial number @oldest. No older
 * record can lead to that one, so each of many unrolled steps walks only its own part of the graph.
 * The list is empty if the call has failed. */
static GPtrArray *
list_records (GtCall *call, GtRecord *root, guint64 oldest)
{
  GPtrArray *order = gt_postorder ((gpointer *) &root, 1, get_input, &(Walk){ call, oldest, 0 });

  if (call->failed)
    g_ptr_array_set_size (order, 0);
  return order;
}

GArray *
gt_find_leaves (GtCall *call, GTensor *root)
{
  g_autoptr (GPtrArray) order = list_records (call, root->record, 0);
  GArray *leaves = g_array_new (FALSE, FALSE, sizeof (GtEdge));

  for (guint i = 0; i < order->len; i++)
    if (gt_record_is_leaf (order->pdata[i])
        && gt_check_growth (call, leaves->len, 2 * sizeof (GtEdge)))
      g_array_append_vals (leaves, &(GtEdge){ .record = order->pdata[i] }, 1);
  return leaves;
}

gboolean
gt_reaches_only (GtRecord *root, GTensor *const *leaves, gsize n_leaves)
{
  g_autoptr (GHashTable) given = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) order = NULL;
  GtCall *call = GT_CALL ("depends_only_on", NULL);
  guint64 oldest = G_MAXUINT64;

  for (gsize i = 0; i < n_leaves && gt_check_growth (call, i, 48); i++)
    if (leaves[i] != NULL && leaves[i]->record != NULL && gt_record_is_leaf (leaves[i]->record))
      {
        g_hash_table_add (given, leaves[i]->record);
        oldest = MIN (oldest, leaves[i]->record->serial);
      }
  order = list_records (call, root, oldest);
  for (guint index = 0; index < order->len; index++)
    {
      const GtRecord *record = order->pdata[index];

      if (gt_record_is_leaf (record) && !g_hash_table_contains (given, record))
        return FALSE;
      for (guint i = 0; i < record->n_inputs; i++)
        {
          const GtRecord *input = record->inputs[i].record;

          if (input != NULL && input->serial < oldest && input->reaches_leaf)
            return FALSE;
        }
    }
  return !call->failed;
}

static State *
state_of (const Pass *self, const GtRecord *record)
{
  return g_hash_table_lookup (self->states, record);
}

static gboolean
is_wanted (const Pass *self, const GtEdge *edge)
{
  const State *state = edge->record != NULL ? state_of (self, edge->record) : NULL;

  return state != NULL && (state->is_target || state->leads_on);
}

static void
check_unchanged (GtCall *call, const GtRecord *record, const GTensor *tensor, guint version)
{
  if (tensor != NULL && gt_tensor_version (tensor) != version)
    gt_report (call, GTENSOR_ERROR_GRADIENT,
               "a %s tensor of shape %s was overwritten after %s used it; run the forward pass "
               "again, or write to a copy",
               gt_type_name (tensor->array.type), GT_SHAPE (&tensor->array), record->name);
}

static gboolean
is_complex (const GtForm *form)
{
  return gt_type_is (form->type, GT_COMPLEX);
}

static void
check_record (GtCall *call, const GtRecord *record)
{
  gboolean has_complex = is_complex (record->outputs);

  for (guint i = 0; i < record->n_inputs; i++)
    has_complex |= record->inputs[i].record != NULL && is_complex (gt_record_input (record, i));
  if (record->rule == NULL || has_complex)
    gt_report (call, GTENSOR_ERROR_GRADIENT,
               "there is no gradient rule for %s%s; detach its input or its result", record->name,
               has_complex            ? " with complex numbers"
               : record->data != NULL ? " where it goes through complex numbers"
                                      : "");
  if (record->is_spent)
    gt_report (call, GTENSOR_ERROR_GRADIENT,
               "an earlier backward pass has freed the graph at %s; have that one keep the graph",
               record->name);

  for (guint i = 0; record->saved != NULL && i < record->saved->len; i++)
    check_unchanged (call, record, g_array_index (record->saved, GtSaved, i).twin,
                     g_array_index (record->saved, GtSaved, i).origin.version);
  /* A view shows a parameter as it is now, so it may be made once and used after every update. */
  for (guint i = 0; i < record->n_inputs && record->rule != &gt_view_rule; i++)
    if (record->inputs[i].record != NULL)
      check_unchanged (call, record, record->inputs[i].record->parameter,
                       record->inputs[i].version);
}

static gboolean
picks (const GtRecord *record)
{
  return record->rule == &gt_view_rule || record->rule == &gt_gather_rule;
}

/* Moves @piece, which is of the tensor at @base, back through the views that this tensor came from.
 * Gives the tensor that it is then a piece of. Without a @device, it does no work on tensors. */
static const GtEdge *
pass_over_views (const Pass *self, const GtEdge *base, GtPiece *piece, GTensorDevice *device)
{
  while (base->record->rule == &gt_view_rule)
    {
      const State *view = state_of (self, base->record);
      const GtForm *form = base->record->outputs;

      if (view->is_target
          || !(gt_piece_move_by_strides (piece, view->pick, form)
               || (device != NULL
                   && gt_piece_move_by_offsets (self->call, piece, view->pick, form, device))))
        break;
      base = view->base;
    }
  return base;
}

/* Each view builds on the plan for its own base, so that a long chain of them isn't walked again. */
static void
plan_view (const Pass *self, const GtRecord *record, State *state)
{
  g_auto (GtPiece) piece;

  gt_piece_init (&piece, gt_form_dimensions (record->outputs), record->data, NULL);
  state->base = pass_over_views (self, record->inputs, &piece, NULL);
  state->pick = g_memdup2 (&piece.pick, GT_PICK_SIZE (piece.shape.rank));
}

static void
add_states (const Pass *self)
{
  for (guint index = 0; index < self->order->len; index++)
    {
      GtRecord *record = self->order->pdata[index];
      gsize size = sizeof (State) + record->n_outputs * sizeof (GtTotal);

      if (!gt_check_growth (self->call, index, 80) || !gt_check_headroom (self->call, size))
        return;
      g_hash_table_insert (self->states, record, g_malloc0 (size));
    }
}

static void
plan_pass (const Pass *self, const GtEdge *targets, gsize n_targets)
{
  GtCall *call = self->call;

  add_states (self);
  for (gsize i = 0; i < n_targets; i++)
    if (state_of (self, targets[i].record) != NULL)
      state_of (self, targets[i].record)->is_target = TRUE;

  for (guint index = 0; index < self->order->len && gt_check_not_cancelled (call); index++)
    {
      const GtRecord *record = self->order->pdata[index];
      State *state = state_of (self, record);

      for (guint i = 0; i < record->n_inputs; i++)
        state->leads_on |= is_wanted (self, &record->inputs[i]);
      if (state->leads_on && record->rule == &gt_view_rule
          && gt_check_headroom (call, sizeof (GtPick)))
        plan_view (self, record, state);
    }
  /* From the end, where the user will recognise the operation. */
  for (guint index = self->order->len; index-- > 0 && gt_check_not_cancelled (call);)
    if (state_of (self, self->order->pdata[index])->leads_on)
      check_record (call, self->order->pdata[index]);
}

static GtTotal *
total_of (const Pass *self, const GtEdge *edge)
{
  return &state_of (self, edge->record)->totals[edge->output];
}

static void
accumulate (const Pass *self, const GtEdge *edge, GTensor *gradient)
{
  gt_total_add (self->call, total_of (self, edge), &edge->record->outputs[edge->output], gradient);
}

static void
pass_piece_back (const Pass *self, const GtRecord *record, const State *state)
{
  gboolean is_view = record->rule == &gt_view_rule;
  GTensor *values = state->totals->whole;
  g_auto (GtPiece) piece;
  const GtEdge *base;

  gt_piece_init (&piece, gt_form_dimensions (record->outputs), is_view ? state->pick : record->data,
                 is_view ? NULL : g_array_index (record->saved, GtSaved, 0).twin);
  base = pass_over_views (self, is_view ? state->base : record->inputs, &piece, values->device);
  gt_total_add_piece (self->call, total_of (self, base), &base->record->outputs[base->output],
                      &piece, values);
}

/* While the pass is itself recorded, a saved value depends again on what it once did. */
static GTensor *
restore (const GtSaved *saved)
{
  GTensor *tensor;

  if (saved->twin == NULL)
    return NULL;
  tensor = gt_is_paused || saved->origin.record == NULL ? g_object_ref (saved->twin)
                                                        : gt_detached_twin (saved->twin, TRUE);
  if (tensor != saved->twin)
    gt_tensor_set_record (tensor, saved->origin.record, saved->origin.output);
  return tensor;
}

static void
run_rule (const Pass *self, const GtRecord *record, const State *state)
{
  guint n_saved = record->saved != NULL ? record->saved->len : 0;
  GTensor **tensors = g_new0 (GTensor *, (gsize) n_saved + record->n_inputs + record->n_outputs);
  GTensor **gradients = tensors + n_saved + record->n_inputs;
  gboolean *wanted = g_new (gboolean, record->n_inputs);
  GtBackward step = { self->call, record, gradients, tensors, wanted, tensors + n_saved };

  for (guint i = 0; i < record->n_outputs; i++)
    gradients[i] = state->totals[i].whole;
  for (guint i = 0; i < n_saved && gt_check_headroom (self->call, 0); i++)
    tensors[i] = restore (&g_array_index (record->saved, GtSaved, i));
  for (guint i = 0; i < record->n_inputs; i++)
    wanted[i] = is_wanted (self, &record->inputs[i]);
  if (!self->call->failed)
    record->rule->backward (&step);

  for (guint i = 0; i < record->n_inputs && gt_check_not_cancelled (self->call); i++)
    if (wanted[i] && step.results[i] != NULL)
      accumulate (self, &record->inputs[i], step.results[i]);
  for (guint i = 0; i < n_saved + record->n_inputs; i++)
    g_clear_object (&tensors[i]);
  g_free (tensors);
  g_free (wanted);
}

static void
clear_gradients (State *state, const GtRecord *record)
{
  for (guint i = 0; i < record->n_outputs; i++)
    gt_total_clear (&state->totals[i]);
}

static void
visit (const Pass *self, GtRecord *record, gboolean keeps_graph)
{
  State *state = state_of (self, record);
  gboolean has_gradient = FALSE;

  for (guint i = 0; i < record->n_outputs; i++)
    {
      gt_total_finish (self->call, &state->totals[i], &record->outputs[i]);
      has_gradient |= state->totals[i].whole != NULL;
    }
  /* A user's rule may have written to a tensor, or run a pass of its own, since the plan was made. */
  if (state->leads_on)
    check_record (self->call, record);
  if (state->leads_on && has_gradient
      && gt_check_room_for (self->call, (gsize) record->n_inputs + record->n_outputs, 32))
    (picks (record) ? pass_piece_back : run_rule) (self, record, state);
  if (state->leads_on && !keeps_graph && record->rule != &gt_view_rule && !self->call->failed)
    gt_record_spend (record);
  if (!state->is_target)
    clear_gradients (state, record);
}

static guint64
find_oldest (const GtEdge *targets, gsize n_targets)
{
  guint64 oldest = G_MAXUINT64;

  for (gsize i = 0; i < n_targets; i++)
    oldest = MIN (oldest, targets[i].record->serial);
  return oldest;
}

static GTensor *
make_seed (GtCall *call, GTensor *root, GTensor *seed)
{
  g_autoptr (GTensor) given = seed != NULL ? g_object_ref (seed) : gt_literal (GT_INT64 (1));
  GtLayout layout;

  if (seed == NULL && gt_array_size (&root->array) != 1)
    return gt_fail_null (
        call, GRADIENT,
        "shape %s is not a single value; sum it first, or give a seed of that shape",
        GT_SHAPE (&root->array));
  if (gt_check_usable (call, given) && gt_check_device (call, root->device, given)
      && gt_check_assignable (call, given, root->array.type) && given->is_literal)
    gt_replace (&given, gt_astype (call, given, root->array.type));
  gt_replace (&given, gt_on_device (call, given, root->device));
  gt_layout_init_tensor (&layout, root, 0);
  return gt_broadcast_to (call, given, &layout);
}

gboolean
gt_run_backward (GtCall *call,
                 GTensor *root,
                 GTensor *seed,
                 const GtEdge *targets,
                 gsize n_targets,
                 gboolean keeps_graph,
                 GTensor **gradients)
{
  g_autoptr (GPtrArray) order = list_records (call, root->record, find_oldest (targets, n_targets));
  g_autoptr (GHashTable) states = g_hash_table_new_full (NULL, NULL, NULL, free_state);
  g_autoptr (GTensor) first = make_seed (call, root, seed);
  Pass self = { call, order, states };

  /* What was f64 on the way forward has an f64 gradient. */
  gt_allow_f64_temporaries (call, root->device, root->array.type);
  plan_pass (&self, targets, n_targets);
  if (!call->failed)
    accumulate (&self, &(GtEdge){ root->record, root->record_output, 0 }, first);
  for (guint index = order->len; index-- > 0 && gt_check_not_cancelled (call);)
    visit (&self, order->pdata[index], keeps_graph);

  for (gsize i = 0; i < n_targets; i++)
    {
      const State *state = call->failed ? NULL : state_of (&self, targets[i].record);

      gradients[i] = state != NULL ? state->totals[targets[i].output].whole : NULL;
      if (gradients[i] != NULL)
        g_object_ref (gradients[i]);
    }
  /* States were made in order, up to any failure. */
  for (guint index = 0; index < g_hash_table_size (states); index++)
    clear_gradients (state_of (&self, order->pdata[index]), order->pdata[index]);
  return !call->failed;
}
