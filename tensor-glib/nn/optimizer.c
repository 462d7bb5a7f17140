/* What all optimisers share: their parameters, and the step. optimizer-methods.c has the formulas. */

#include "nn/optimizer.h"

#include "core/record.h"
#include "core/scope.h"
#include "ir/cache.h"
#include "ir/graph.h"
#include "nn/checks.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/evaluate/formula.h"
#include "runtime/arguments.h"
#include "runtime/headroom.h"

#include <stdlib.h>
#include <tensor-glib/gtensor-autograd.h>

/**
 * SECTION:gtensor-optimizer
 * @title: GTensorOptimizer
 * @short_description: SGD, Adam and AdamW, and gradient clipping
 *
 * An optimiser moves parameters against their gradients, in place, with one pass over the memory of
 * each. A training step is gtensor_optimizer_zero_grad(), the loss, gtensor_backward() and
 * gtensor_optimizer_step().
 *
 * For an f16 or bf16 parameter it keeps the moments and a master copy in f32, so that steps too
 * small for the half type still add up. Where an element has been overwritten since the last step,
 * its new value takes the master's place.
 *
 * The parameters are in groups, each with settings of its own. The constructor makes group 0, and
 * gtensor_optimizer_add_group() makes more.
 *
 * Its state belongs to no #GTensorScope. It must not be used by two threads at once.
 */

/**
 * GTensorOptimizer:
 *
 * Parameters, and the state of their training. One made with no arguments has no parameters.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorOptimizer, gtensor_optimizer, G_TYPE_OBJECT)

void
gt_trainables_free (GtTrainable *parameters, gsize n_parameters)
{
  for (gsize i = 0; i < n_parameters; i++)
    {
      g_clear_object (&parameters[i].tensor);
      for (gint slot = 0; slot < GT_MAX_SLOTS; slot++)
        g_clear_object (&parameters[i].progress.slots[slot]);
    }
  g_free (parameters);
}

static void
gtensor_optimizer_finalize (GObject *object)
{
  GTensorOptimizer *self = GTENSOR_OPTIMIZER (object);

  gt_trainables_free (self->parameters, self->n_parameters);
  g_array_unref (self->groups);
  G_OBJECT_CLASS (gtensor_optimizer_parent_class)->finalize (object);
}

static void
gtensor_optimizer_class_init (GTensorOptimizerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_optimizer_finalize;
}

static void
gtensor_optimizer_init (GTensorOptimizer *self)
{
  self->groups = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (GtHyperparameters)), 1);
}

/* Zeros, in no scope. */
static GTensor *
make_slot (GtCall *call, GTensor *parameter)
{
  GTensor *slot = gt_allocate_like (call, parameter, gt_type_arithmetic (parameter->array.type));

  if (slot == NULL)
    return NULL;
  gt_scope_forget (slot);
  gt_fill (call, slot, &GT_DOUBLE (0));
  return gt_finish (call, slot);
}

GtTrainable
gt_trainable_start (GtCall *call, GTensor *tensor, gsize group, const GtMethod *method)
{
  GtTrainable self = { g_object_ref (tensor), group, .method = method };

  for (const gchar *const *slot = method->slots; *slot != NULL; slot++)
    self.slot_names[self.n_slots++] = *slot;
  if (gt_type_is (tensor->array.type, GT_HALF))
    self.slot_names[self.n_slots++] = "master";
  for (gint i = 0; i < self.n_slots && gt_check_usable (call, tensor); i++)
    self.progress.slots[i] = make_slot (call, tensor);
  return self;
}

static gboolean
check_parameter (GtCall *call, GTensor *tensor, gsize index)
{
  if (tensor->array.storage == NULL)
    return gt_fail (call, RELEASED, "parameter %" G_GSIZE_FORMAT " has been released", index);
  if (!tensor->is_mutable)
    return gt_fail (call, READ_ONLY, "parameter %" G_GSIZE_FORMAT " is read-only; train a copy",
                    index);
  if (!gtensor_is_leaf (tensor))
    return gt_fail (call, GRADIENT,
                    "parameter %" G_GSIZE_FORMAT
                    " is computed from others, and gets no gradient; detach it",
                    index);
  return gt_check_float (call, tensor, "a parameter");
}

/* The lowest address of a parameter. Off the CPU it counts from the start of its storage. */
typedef struct
{
  guintptr storage;
  guintptr start;
  gsize index;
} Place;

static gint
compare_places (gconstpointer a, gconstpointer b)
{
  const Place *first = a;
  const Place *second = b;

  if (first->storage != second->storage)
    return first->storage < second->storage ? -1 : 1;
  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return (first->index > second->index) - (first->index < second->index);
}

/* In order of their first addresses, if any two parameters overlap then two neighbours do. */
static void
check_separate (GtCall *call, GTensor *const *parameters, gsize n_parameters)
{
  Place *places = g_new (Place, n_parameters);

  for (gsize i = 0; i < n_parameters; i++)
    {
      const GtArray *array = &parameters[i]->array;
      GtSpan span;

      gt_array_get_span (array, &span);
      places[i] = (Place){ array->storage->device != NULL ? (guintptr) array->storage : 0,
                           gt_array_address (array) - span.before, i };
      /* An empty one shares with nothing but itself, and must not come between two that overlap. */
      if (span.size == 0)
        places[i] = (Place){ (guintptr) parameters[i], 0, i };
    }
  qsort (places, n_parameters, sizeof *places, compare_places);

  for (gsize i = 1; i < n_parameters && !call->failed; i++)
    {
      gsize a = MIN (places[i - 1].index, places[i].index);
      gsize b = MAX (places[i - 1].index, places[i].index);

      if (places[i - 1].storage == places[i].storage
          && (parameters[a] == parameters[b]
              || gt_arrays_overlap (&parameters[a]->array, &parameters[b]->array)))
        gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
                   "parameters %" G_GSIZE_FORMAT " and %" G_GSIZE_FORMAT " share memory%s", a, b,
                   parameters[a] == parameters[b] ? "; list each tensor once, in one group" : "");
    }
  g_free (places);
}

/* Checks @added beside the parameters that @self has, and numbers them after those. */
static gboolean
check_added (GtCall *call, const GTensorOptimizer *self, GTensor *const *added, gsize n_added)
{
  const gsize n_all = self->n_parameters + n_added;
  GTensor **all;

  if (!gt_check_no_nulls (call, added, n_added)
      || !gt_check_room_for (call, n_all, 2 * sizeof (GtTrainable)))
    return FALSE;
  all = g_new (GTensor *, n_all);
  for (gsize i = 0; i < n_all; i++)
    {
      all[i] = i < self->n_parameters ? self->parameters[i].tensor : added[i - self->n_parameters];
      check_parameter (call, all[i], i);
    }
  if (!call->failed)
    check_separate (call, all, n_all);
  g_free (all);
  return !call->failed;
}

gboolean
gt_optimizer_append (GtCall *call,
                     GTensorOptimizer *self,
                     gsize group,
                     const GtHyperparameters *settings,
                     GTensor *const *parameters,
                     gsize n_parameters)
{
  GtTrainable *added;

  if (n_parameters == 0 || !check_added (call, self, parameters, n_parameters))
    return !call->failed;
  added = g_new0 (GtTrainable, n_parameters);
  for (gsize i = 0; i < n_parameters && gt_check_not_cancelled (call); i++)
    if (gt_check_headroom (call, 0))
      added[i] = gt_trainable_start (call, parameters[i], group, gt_choose_method (settings));
  if (!gt_check_room_for (call, self->n_parameters + n_parameters, sizeof *added))
    {
      gt_trainables_free (added, n_parameters);
      return FALSE;
    }
  self->parameters = g_renew (GtTrainable, self->parameters, self->n_parameters + n_parameters);
  memcpy (self->parameters + self->n_parameters, added, n_parameters * sizeof *added);
  self->n_parameters += n_parameters;
  g_free (added);
  return TRUE;
}

GTensorOptimizer *
gt_optimizer_new (GtCall *call,
                  const GtHyperparameters *settings,
                  GTensor *const *parameters,
                  gsize n_parameters)
{
  g_autoptr (GTensorOptimizer) self = g_object_new (GTENSOR_TYPE_OPTIMIZER, NULL);

  if (!gt_check_settings (call, settings))
    return NULL;
  if (n_parameters == 0)
    return gt_fail_null (call, INVALID_ARGUMENT, "there are no parameters");
  *gt_group_settings (self, 0) = *settings;
  return gt_optimizer_append (call, self, 0, settings, parameters, n_parameters)
             ? g_steal_pointer (&self)
             : NULL;
}

/* Whether the back end has a kernel that has done the update of @targets. */
static gboolean
offer_update (GtCall *call,
              GTensor *const *targets,
              gint n_targets,
              GTensor *gradient,
              const GtUpdateParameters *coefficients)
{
  GtArray outputs[1 + GT_MAX_SLOTS];

  for (gint i = 0; i < n_targets; i++)
    outputs[i] = targets[i]->array;
  if (gradient->device != targets[0]->device || !gt_check_writable (call, targets[0])
      || !gt_backend (gradient)->run (
          call, &(GtJob){ "update", outputs, &gradient->array, coefficients }))
    return FALSE;
  for (gint i = 0; i < n_targets; i++)
    gt_note_write (targets[i]);
  return TRUE;
}

#define N_COEFFICIENTS 11

/* Sets N_COEFFICIENTS of @named, for any method's formula. */
static void
bind_coefficients (const GtUpdateParameters *coefficients, GtNamed *named)
{
#define NUMBER(name) GT_NUMBER (#name, coefficients->name)
#define FLAG(name) GT_FLAG (#name, coefficients->name)
  const GtNamed all[N_COEFFICIENTS] = {
    NUMBER (rate),        NUMBER (decay),   FLAG (penalizes),     NUMBER (momentum),
    FLAG (nesterov),      NUMBER (epsilon), NUMBER (first_share), NUMBER (second_share),
    NUMBER (second_beta), NUMBER (shrink),  FLAG (shrinks)
  };

  memcpy (named, all, sizeof all);
}

static gboolean
update_by_formula (GtCall *call,
                   const GtTrainable *parameter,
                   GTensor *const *targets,
                   GTensor *gradient,
                   const GtUpdateParameters *coefficients)
{
  GtType type = parameter->tensor->array.type;
  GtNamed named[3 + GT_MAX_SLOTS + N_COEFFICIENTS + 1] = {
    GT_TENSOR ("p", parameter->tensor), GT_CONVERTED ("g", gradient, gt_type_arithmetic (type)),
    GT_TYPE ("stored", type)
  };

  for (gint i = 0; i < parameter->n_slots; i++)
    named[3 + i] = GT_TENSOR (parameter->slot_names[i], targets[1 + i]);
  bind_coefficients (coefficients, &named[3 + parameter->n_slots]);
  return gt_compute_into (call, parameter->method->update[gt_type_is (type, GT_HALF)], named,
                          targets);
}

static void
update (GtCall *call, GTensorOptimizer *self, GtTrainable *parameter, GTensor *gradient)
{
  GtUpdateParameters coefficients = parameter->method->find_coefficients (
      gt_group_settings (self, parameter->group), parameter->progress.n_steps + 1);
  GTensor *targets[1 + GT_MAX_SLOTS] = { parameter->tensor };

  for (gint i = 0; i < parameter->n_slots; i++)
    targets[1 + i] = parameter->progress.slots[i];
  if (offer_update (call, targets, 1 + parameter->n_slots, gradient, &coefficients)
      || update_by_formula (call, parameter, targets, gradient, &coefficients))
    parameter->progress.n_steps++;
}

/* No formula of an update has more. */
#define FORMULA_NODES 64

/* The most that a step adds to the cache of typed graphs, where each new shape takes an entry. */
static gsize
estimate_cached_size (const GTensorOptimizer *self)
{
  return MIN (self->n_parameters * FORMULA_NODES * GT_NODE_COST, GT_CACHE_MAX_COST);
}

static gboolean
take_step (GtCall *call, GTensorOptimizer *self)
{
  GTensor **gradients;

  if (!gt_check_room_for (call, self->n_parameters, sizeof (GTensor *)))
    return FALSE;
  gradients = g_new0 (GTensor *, self->n_parameters);
  /* All that can be refused is found out before anything is written. */
  for (gsize i = 0; i < self->n_parameters && gt_check_not_cancelled (call)
                    && check_parameter (call, self->parameters[i].tensor, i);
       i++)
    if ((gradients[i] = gtensor_get_grad (self->parameters[i].tensor)) != NULL)
      gt_replace (&gradients[i], gt_unalias (call, gradients[i], self->parameters[i].tensor, TRUE));

  gt_check_headroom (call, estimate_cached_size (self));
  gt_commit (call);
  for (gsize i = 0; i < self->n_parameters; i++)
    if (gradients[i] != NULL)
      {
        if (!call->failed)
          update (call, self, &self->parameters[i], gradients[i]);
        g_object_unref (gradients[i]);
      }
  g_free (gradients);
  return !call->failed;
}

/**
 * gtensor_optimizer_step: (attributes repeatable=false)
 * @self: a #GTensorOptimizer
 * @error: return location for a #GError, or %NULL
 *
 * Updates each parameter that has a gradient, and leaves the gradients as they are. It needs no
 * scope without gradients around it. If a parameter can't be updated, none is. Once it has begun
 * to write, it can't be cancelled.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_optimizer_step (GTensorOptimizer *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), FALSE);

  return GT_UNRECORDED (take_step (GT_CALL ("step", error), self));
}

/**
 * gtensor_optimizer_zero_grad:
 * @self: a #GTensorOptimizer
 *
 * Drops the gradient of every parameter, so that the next backward pass doesn't add to it.
 *
 * Since: 1.0
 */
void
gtensor_optimizer_zero_grad (GTensorOptimizer *self)
{
  g_return_if_fail (GTENSOR_IS_OPTIMIZER (self));

  for (gsize i = 0; i < self->n_parameters; i++)
    gtensor_zero_grad (self->parameters[i].tensor);
}
