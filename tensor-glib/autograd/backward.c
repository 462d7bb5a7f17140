/* The backward pass. It visits the records in reverse order of their making, and each one's rule turns
 * the gradients of its outputs into terms of its inputs' gradients.
 *
 * For example, with the target x, the pass over sum (x.T[0] * w) goes like this:
 *
 * 1. list_records() finds x's leaf, the two views, the product and the sum.
 * 2. plan_pass() checks each record that leads to x, before anything is computed or freed. It also
 *    composes the two views' index maps, and so learns that x.T[0] is column 0 of x.
 * 3. visit() runs the rule of the sum, and then that of the product, which gives w for x.T[0].
 * 4. A view has no rule: w is added in place to column 0 of x's accumulator. No gradient of x.T is made. */

#include "autograd/backward.h"

#include "autograd/accumulator.h"
#include "core/scope.h"
#include "ops/data/copy.h"
#include "ops/data/literal.h"
#include "ops/data/transfer.h"
#include "ops/views/views.h"
#include "runtime/headroom.h"

/* What a pass knows about one record. */
typedef struct
{
  gboolean is_target;
  /* Whether one of its inputs is a target or depends on one, so that its rule has to run. */
  gboolean leads_to_target;
  /* For a view, the tensor that its gradient is added to, and the view's index map in that tensor. A
   * view of a view passes over the one between, unless that is a target. */
  const GtEdge *base;
  GtIndexMap *map;
  /* For each output, the sum of the gradients that later records have passed back. */
  GtAccumulator sums[];
} State;

typedef struct
{
  GtCall *call;
  GPtrArray *order;
  GHashTable *states;
} Pass;

typedef struct
{
  GtCall *call;
  guint64 oldest;
  gsize n_seen;
} Walk;

/* Gives gt_postorder() the inputs of a record, and NULL after the last. */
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
  /* To skip an input, this gives the record itself, which the walk has already seen. */
  return input != NULL && input->serial >= walk->oldest ? input : (gpointer) record;
}

/* @root and the records that it depends on, each after its inputs, back to the serial number @oldest. An
 * older record can't depend on a target, so in a loop of many steps each pass walks only its own part
 * of the graph. The list is empty if the call has failed. */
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

  return state != NULL && (state->is_target || state->leads_to_target);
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

/* Fails the call if the pass can't go through @record. */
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
  /* A parameter must not have changed since an operation used it. A view is exempt: it always shows the
   * current values, so it may be made once and used after every update. */
  for (guint i = 0; i < record->n_inputs && !gt_record_is_view (record); i++)
    if (record->inputs[i].record != NULL)
      check_unchanged (call, record, record->inputs[i].record->parameter,
                       record->inputs[i].version);
}

/* Moves @region, which lies in the tensor at @base, back through the views that this tensor came from.
 * Gives the tensor that the region then lies in. Without a @device, it only composes strides, and makes
 * no tensors of offsets. */
static const GtEdge *
pass_over_views (const Pass *self, const GtEdge *base, GtRegion *region, GTensorDevice *device)
{
  while (gt_record_is_view (base->record))
    {
      const State *view = state_of (self, base->record);
      const GtForm *form = base->record->outputs;

      if (view->is_target
          || !(gt_region_move_by_strides (region, view->map, form)
               || (device != NULL
                   && gt_region_move_by_offsets (self->call, region, view->map, form, device))))
        break;
      base = view->base;
    }
  return base;
}

/* Each view builds on the plan for its own base, so that a long chain of them isn't walked again. */
static void
plan_view (const Pass *self, const GtRecord *record, State *state)
{
  g_auto (GtRegion) region;

  gt_region_init (&region, gt_form_dimensions (record->outputs), record->data, NULL);
  state->base = pass_over_views (self, record->inputs, &region, NULL);
  memcpy (state->map, &region.map, GT_INDEX_MAP_SIZE (region.shape.rank));
}

/* One block holds a record's state, its accumulators and, for a view, its index map. */
static void
add_states (const Pass *self)
{
  for (guint index = 0; index < self->order->len; index++)
    {
      GtRecord *record = self->order->pdata[index];
      gsize size = sizeof (State) + record->n_outputs * sizeof (GtAccumulator);
      gsize map_size = gt_record_is_view (record) ? GT_INDEX_MAP_SIZE (record->outputs->rank) : 0;
      State *state;

      if (!gt_check_growth (self->call, index, 80)
          || !gt_check_headroom (self->call, size + map_size))
        return;
      state = g_malloc0 (size + map_size);
      state->map = (GtIndexMap *) (state->sums + record->n_outputs);
      g_hash_table_insert (self->states, record, state);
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
        state->leads_to_target |= is_wanted (self, &record->inputs[i]);
      if (state->leads_to_target && gt_record_is_view (record))
        plan_view (self, record, state);
    }
  /* Records are checked from the last one back, so that an error names an operation that the user has
   * just called. */
  for (guint index = self->order->len; index-- > 0 && gt_check_not_cancelled (call);)
    if (state_of (self, self->order->pdata[index])->leads_to_target)
      check_record (call, self->order->pdata[index]);
}

static GtAccumulator *
accumulator_of (const Pass *self, const GtEdge *edge)
{
  return &state_of (self, edge->record)->sums[edge->output];
}

static void
accumulate (const Pass *self, const GtEdge *edge, GTensor *gradient)
{
  gt_accumulator_add (self->call, accumulator_of (self, edge), &edge->record->outputs[edge->output],
                      gradient);
}

/* What a view or a gather does in place of running a rule. */
static void
pass_region_back (const Pass *self, const GtRecord *record, const State *state)
{
  gboolean is_view = gt_record_is_view (record);
  GTensor *values = state->sums->whole;
  g_auto (GtRegion) region;
  const GtEdge *base;

  gt_region_init (&region, gt_form_dimensions (record->outputs),
                  is_view ? state->map : record->data,
                  is_view ? NULL : g_array_index (record->saved, GtSaved, 0).twin);
  base = pass_over_views (self, is_view ? state->base : record->inputs, &region, values->device);
  gt_accumulator_add_region (self->call, accumulator_of (self, base),
                             &base->record->outputs[base->output], &region, values);
}

/* Gives a saved tensor to a rule. If the pass is itself recorded, for a higher derivative, the tensor gets
 * back the record that it had when it was saved. */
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
    gradients[i] = state->sums[i].whole;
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
    gt_accumulator_clear (&state->sums[i]);
}

static void
visit (const Pass *self, GtRecord *record, gboolean keeps_graph)
{
  State *state = state_of (self, record);
  gboolean has_gradient = FALSE;

  for (guint i = 0; i < record->n_outputs; i++)
    {
      gt_accumulator_finish (self->call, &state->sums[i], &record->outputs[i]);
      has_gradient |= state->sums[i].whole != NULL;
    }
  /* A user's rule may have written to a tensor, or run a pass of its own, since the plan was made. */
  if (state->leads_to_target)
    check_record (self->call, record);
  if (state->leads_to_target && has_gradient
      && gt_check_room_for (self->call, (gsize) record->n_inputs + record->n_outputs, 32))
    (gt_record_is_view (record) || gt_record_is_gather (record) ? pass_region_back
                                                                : run_rule) (self, record, state);
  if (state->leads_to_target && !keeps_graph && !gt_record_is_view (record) && !self->call->failed)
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
  g_autoptr (GHashTable) states = g_hash_table_new_full (NULL, NULL, NULL, g_free);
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

      gradients[i] = state != NULL ? state->sums[targets[i].output].whole : NULL;
      if (gradients[i] != NULL)
        g_object_ref (gradients[i]);
    }
  /* States were made in the order of the list, and a failure may have left the last ones unmade. */
  for (guint index = 0; index < g_hash_table_size (states); index++)
    clear_gradients (state_of (&self, order->pdata[index]), order->pdata[index]);
  return !call->failed;
}
