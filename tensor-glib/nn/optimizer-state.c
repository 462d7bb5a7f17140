/* An optimiser's state as a bundle, and back. */

#include "core/bundle.h"
#include "core/headroom.h"
#include "nn/checks.h"
#include "nn/optimizer.h"
#include "ops/copy.h"
#include "ops/data.h"
#include "ops/literal.h"
#include "ops/transfer.h"

#define RATE_KEY "optimizer.learning_rate"

static GtText
key_for (gsize parameter, const gchar *what)
{
  GtText key;

  g_snprintf (key.text, sizeof key.text, "optimizer.%" G_GSIZE_FORMAT ".%s", parameter, what);
  return key;
}

static void
put (GtCall *call, GTensorBundle *state, const gchar *key, GTensor *source)
{
  g_autoptr (GTensor) copy = gt_astype (call, source, source->array.type);

  if (copy != NULL && gt_check_growth (call, state->names->len, 96))
    gtensor_bundle_insert (state, key, copy);
}

static void
put_number (GtCall *call, GTensorBundle *state, const gchar *key, GTensorScalar value)
{
  g_autoptr (GTensor) literal = gt_literal (value);

  put (call, state, key, literal);
}

/* A float tensor of the shape of @model, or without one a number of @kinds. */
static GTensor *
find (GtCall *call, GTensorBundle *state, const gchar *key, gint kinds, GTensor *model)
{
  g_autoptr (GTensor) found = gtensor_bundle_lookup (state, key, NULL);

  if (found == NULL)
    return gt_fail_null (call, NAME, "the state lacks '%s'", key);
  if (!gt_type_is (found->array.type, kinds))
    return gt_fail_null (call, TYPE, "%s can't be %s", key, gt_type_name (found->array.type));
  if (!gt_check_shape (call, found, key, model != NULL ? model->array.shape : NULL,
                       model != NULL ? model->array.rank : 0))
    return NULL;
  return g_steal_pointer (&found);
}

static GTensorScalar
find_number (GtCall *call, GTensorBundle *state, const gchar *key, gint kinds, gdouble most)
{
  g_autoptr (GTensor) found = find (call, state, key, kinds, NULL);
  GTensorScalar value = found != NULL ? gt_first_element (call, found) : GT_INT64 (0);

  gt_check_between (call, key, gt_scalar_cast (&value, GT_F64).value.real, 0, most);
  return gt_scalar_cast (&value, kinds == GT_FLOAT ? GT_F64 : GT_I64);
}

static void
read_progress (GtCall *call,
               GTensorBundle *state,
               const GtParameter *parameter,
               gsize index,
               GtParameterProgress *progress)
{
  progress->n_steps =
      find_number (call, state, key_for (index, "steps").text, GT_INTEGER, 1e18).value.int64;
  for (gint i = 0; i < parameter->n_slots && !call->failed; i++)
    {
      g_autoptr (GTensor) source = find (
          call, state, key_for (index, parameter->slot_names[i]).text, GT_FLOAT, parameter->tensor);

      gt_replace (&source, gt_on_device (call, source, parameter->tensor->device));
      progress->slots[i] = gt_make_slot (call, parameter->tensor, source);
    }
}

/**
 * gtensor_optimizer_get_state:
 * @self: a #GTensorOptimizer
 * @error: return location for a #GError, or %NULL
 *
 * Copies all that training has changed in the optimiser: the learning rate, and for each parameter
 * the number of its steps and its moments. The names start with `optimizer.`, so that the
 * parameters themselves can be inserted beside them and all be saved as one file.
 *
 * Returns: (transfer full): the state, or %NULL on error
 *
 * Since: 1.0
 */
GTensorBundle *
gtensor_optimizer_get_state (GTensorOptimizer *self, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_OPTIMIZER (self), NULL);

  GtCall *call = GT_CALL ("get_state", error);
  g_autoptr (GTensorBundle) state = gtensor_bundle_new ();

  put_number (call, state, RATE_KEY, GT_DOUBLE (self->settings.learning_rate));
  for (gsize index = 0; index < self->n_parameters && !call->failed; index++)
    {
      const GtParameter *parameter = &self->parameters[index];

      put_number (call, state, key_for (index, "steps").text,
                  GT_INT64 (parameter->progress.n_steps));
      for (gint i = 0; i < parameter->n_slots; i++)
        put (call, state, key_for (index, parameter->slot_names[i]).text,
             parameter->progress.slots[i]);
    }
  return call->failed ? NULL : g_steal_pointer (&state);
}

/**
 * gtensor_optimizer_set_state:
 * @self: a #GTensorOptimizer
 * @state: what gtensor_optimizer_get_state() gave for an optimiser of the same kind, with
 *   parameters of the same shapes in the same order; other tensors in it are ignored
 * @error: return location for a #GError, or %NULL
 *
 * Copies a state in, so that training goes on exactly as it would have. On failure nothing
 * changes.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_optimizer_set_state (GTensorOptimizer *self, GTensorBundle *state, GError **error)
{
  g_return_val_if_fail (GTENSOR_IS_OPTIMIZER (self), FALSE);
  g_return_val_if_fail (GTENSOR_IS_BUNDLE (state), FALSE);

  GtCall *call = GT_CALL ("set_state", error);
  gdouble rate = find_number (call, state, RATE_KEY, GT_FLOAT, G_MAXDOUBLE).value.real;
  g_autoptr (GTensor) surplus =
      gtensor_bundle_lookup (state, key_for (self->n_parameters, "steps").text, NULL);
  GtParameterProgress *progress;

  if (!gt_check_room_for (call, self->n_parameters, sizeof *progress))
    return FALSE;
  progress = g_new0 (GtParameterProgress, self->n_parameters);
  if (surplus != NULL)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the state is for more than %" G_GSIZE_FORMAT " parameters", self->n_parameters);
  for (gsize index = 0; index < self->n_parameters && gt_check_not_cancelled (call); index++)
    read_progress (call, state, &self->parameters[index], index, &progress[index]);

  for (gsize index = 0; index < self->n_parameters; index++)
    {
      gt_parameter_progress_clear (call->failed ? &progress[index]
                                                : &self->parameters[index].progress);
      if (!call->failed)
        self->parameters[index].progress = progress[index];
    }
  if (!call->failed)
    self->settings.learning_rate = rate;
  g_free (progress);
  return !call->failed;
}
