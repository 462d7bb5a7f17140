/* An optimiser's state as a bundle, and back. */

#include "core/bundle.h"
#include "core/record.h"
#include "nn/checks.h"
#include "nn/optimizer.h"
#include "ops/data/copy.h"
#include "ops/data/element.h"
#include "ops/data/literal.h"
#include "ops/data/transfer.h"
#include "runtime/headroom.h"

#define RATE_KEY "optimizer.learning_rate"
#define METHOD_KEY "optimizer.method"
#define NESTEROV_KEY "optimizer.nesterov"

/* The real numbers among the settings, besides the learning rate. Release 1.0 stored none of them,
 * nor the method. */
static const struct
{
  const gchar *key;
  gsize offset;
  gboolean is_for_sgd;
  gboolean is_for_adam;
} stored_settings[] = {
  { "optimizer.weight_decay", offsetof (GtHyperparameters, weight_decay), TRUE, TRUE },
  { "optimizer.momentum", offsetof (GtHyperparameters, betas[0]), TRUE, FALSE },
  { "optimizer.beta1", offsetof (GtHyperparameters, betas[0]), FALSE, TRUE },
  { "optimizer.beta2", offsetof (GtHyperparameters, betas[1]), FALSE, TRUE },
  { "optimizer.epsilon", offsetof (GtHyperparameters, epsilon), FALSE, TRUE },
};

/* Where @settings has one of stored_settings, or NULL if its kind has no such setting. */
static gdouble *
find_setting (GtHyperparameters *settings, gsize index)
{
  return (settings->kind == GT_SGD ? stored_settings[index].is_for_sgd
                                   : stored_settings[index].is_for_adam)
             ? G_STRUCT_MEMBER_P (settings, stored_settings[index].offset)
             : NULL;
}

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

static void
put_settings (GtCall *call, GTensorBundle *state, GtHyperparameters settings)
{
  put_number (call, state, METHOD_KEY, GT_INT64 (settings.kind));
  if (settings.kind == GT_SGD)
    put_number (call, state, NESTEROV_KEY, GT_INT64 (settings.nesterov != FALSE));
  for (gsize i = 0; i < G_N_ELEMENTS (stored_settings); i++)
    if (find_setting (&settings, i) != NULL)
      put_number (call, state, stored_settings[i].key, GT_DOUBLE (*find_setting (&settings, i)));
}

/* Where a parameter has no slots, nothing else in the state shows its shape. */
static GTensor *
list_lengths (GtCall *call, const GTensor *parameter)
{
  const GtArray *array = &parameter->array;
  GtLayout layout;
  GTensor *lengths;

  gt_layout_init_shape (call, &layout, &(gint64){ array->rank }, 1);
  lengths = gt_tensor_allocate (call, gtensor_device_get_cpu (), GT_I64, &layout, FALSE);
  for (gint axis = 0; axis < array->rank && lengths != NULL; axis++)
    ((gint64 *) gt_array_data (&lengths->array))[axis] = array->shape[axis];
  return lengths;
}

static gboolean
has (GTensorBundle *state, const gchar *key)
{
  g_autoptr (GTensor) found = gtensor_bundle_lookup (state, key, NULL);

  return found != NULL;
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

/* Changes those of @settings that @state has. */
static void
read_settings (GtCall *call, GTensorBundle *state, GtHyperparameters *settings)
{
  static const gchar *const names[] = {
    [GT_SGD] = "SGD", [GT_ADAM] = "Adam", [GT_ADAMW] = "AdamW"
  };
  gint64 kind;

  settings->learning_rate = find_number (call, state, RATE_KEY, GT_FLOAT, G_MAXDOUBLE).value.real;
  if (!has (state, METHOD_KEY) && !has (state, stored_settings[0].key))
    return;
  kind = find_number (call, state, METHOD_KEY, GT_INTEGER, GT_ADAMW).value.int64;
  if (!call->failed && kind != settings->kind)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the state is for %s, not %s", names[kind],
               names[settings->kind]);
  if (settings->kind == GT_SGD)
    settings->nesterov = find_number (call, state, NESTEROV_KEY, GT_INTEGER, 1).value.int64 != 0;
  for (gsize i = 0; i < G_N_ELEMENTS (stored_settings); i++)
    if (find_setting (settings, i) != NULL)
      *find_setting (settings, i) =
          find_number (call, state, stored_settings[i].key, GT_FLOAT, G_MAXDOUBLE).value.real;
}

/* In a state that doesn't name its method, only the slots tell it. */
static void
check_none_unused (GtCall *call, GTensorBundle *state, const GtMethod *method)
{
  static const gchar *const slots[] = { "velocity", "first_moment" };

  for (gsize i = 0; i < G_N_ELEMENTS (slots); i++)
    if (!g_strv_contains (method->slots, slots[i]) && has (state, key_for (0, slots[i]).text))
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
                 "this optimiser has no use for '%s'; make it with the method and the settings "
                 "that the state came from",
                 key_for (0, slots[i]).text);
}

/* Release 1.0 stored no shapes. */
static void
check_lengths (GtCall *call, GTensorBundle *state, const GTensor *parameter, gsize index)
{
  GtText key = key_for (index, "shape");
  g_autoptr (GTensor) found = gtensor_bundle_lookup (state, key.text, NULL);
  const GtArray *array = &parameter->array;
  gboolean matches;

  if (found == NULL || !gt_check_usable (call, found))
    return;
  matches = gt_array_has_shape (&found->array, &(gint64){ array->rank }, 1);
  for (gint axis = 0; axis < array->rank && matches; axis++)
    {
      GTensorScalar length = gt_element_at (call, found, axis * found->array.strides[0]);

      matches = gtensor_scalar_get_int64 (&length) == array->shape[axis];
    }
  if (!matches)
    gt_report (call, GTENSOR_ERROR_SHAPE, "%s is not the parameter's shape, %s", key.text,
               GT_SHAPE (array));
}

static void
read_progress (GtCall *call, GTensorBundle *state, GtTrainable *parameter, gsize index)
{
  parameter->progress.n_steps =
      find_number (call, state, key_for (index, "steps").text, GT_INTEGER, 1e18).value.int64;
  check_lengths (call, state, parameter->tensor, index);
  for (gint i = 0; i < parameter->n_slots && !call->failed; i++)
    {
      g_autoptr (GTensor) source = find (
          call, state, key_for (index, parameter->slot_names[i]).text, GT_FLOAT, parameter->tensor);

      gt_replace (&source, gt_on_device (call, source, parameter->tensor->device));
      GT_UNRECORDED (gt_assign (call, parameter->progress.slots[i], source));
    }
}

/* A new optimiser for the same parameters, since other settings may call for other slots. */
static GTensorOptimizer *
remake (GtCall *call, const GTensorOptimizer *self, const GtHyperparameters *settings)
{
  g_autofree GTensor **tensors = NULL;

  if (self->n_parameters == 0 || !gt_check_room_for (call, self->n_parameters, sizeof (GTensor *)))
    return NULL;
  tensors = g_new (GTensor *, self->n_parameters);
  for (gsize i = 0; i < self->n_parameters; i++)
    tensors[i] = self->parameters[i].tensor;
  return gt_optimizer_for (call, settings, tensors, self->n_parameters);
}

/**
 * gtensor_optimizer_get_state:
 * @self: a #GTensorOptimizer
 * @error: return location for a #GError, or %NULL
 *
 * Copies all that makes the optimiser what it is: its method and settings, and for each parameter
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
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), NULL);

  GtCall *call = GT_CALL ("get_state", error);
  g_autoptr (GTensorBundle) state = gtensor_bundle_new ();

  put_number (call, state, RATE_KEY, GT_DOUBLE (self->settings.learning_rate));
  if (self->n_parameters > 0)
    put_settings (call, state, self->settings);
  for (gsize index = 0; index < self->n_parameters && !call->failed; index++)
    {
      const GtTrainable *parameter = &self->parameters[index];

      put_number (call, state, key_for (index, "steps").text,
                  GT_INT64 (parameter->progress.n_steps));
      if (parameter->n_slots == 0)
        {
          g_autoptr (GTensor) lengths = list_lengths (call, parameter->tensor);

          if (lengths != NULL)
            put (call, state, key_for (index, "shape").text, lengths);
        }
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
 * Copies a state in, so that training goes on exactly as it would have. Its settings replace those
 * that @self was made with. A state from release 1.0 has only the learning rate, and leaves the
 * others as they are. On failure nothing changes.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_optimizer_set_state (GTensorOptimizer *self, GTensorBundle *state, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), FALSE);
  GT_REQUIRE (GTENSOR_IS_BUNDLE (state), FALSE);

  GtCall *call = GT_CALL ("set_state", error);
  GtHyperparameters settings = self->settings;
  g_autoptr (GTensorOptimizer) restored = NULL;

  read_settings (call, state, &settings);
  if (has (state, key_for (self->n_parameters, "steps").text))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the state is for more than %" G_GSIZE_FORMAT " parameters", self->n_parameters);
  restored = remake (call, self, &settings);
  if (restored != NULL)
    check_none_unused (call, state, restored->method);
  for (gsize index = 0;
       restored != NULL && index < self->n_parameters && gt_check_not_cancelled (call); index++)
    read_progress (call, state, &restored->parameters[index], index);
  if (call->failed)
    return FALSE;

  self->settings = settings;
  if (restored != NULL)
    {
      GtTrainable *old = self->parameters;

      self->method = restored->method;
      self->parameters = restored->parameters;
      restored->parameters = old;
    }
  return TRUE;
}
