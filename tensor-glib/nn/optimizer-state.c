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

#define METHOD_KEY "optimizer.method"

/* Group 0 has the names that an optimiser with no further groups has. */
static GtText
group_key (gsize group, const gchar *what)
{
  GtText key;

  if (group == 0)
    g_snprintf (key.text, sizeof key.text, "optimizer.%s", what);
  else
    g_snprintf (key.text, sizeof key.text, "optimizer.groups.%" G_GSIZE_FORMAT ".%s", group, what);
  return key;
}

/* The position of the first parameter of @group, or of where it would be if the group is empty. */
static gsize
find_start (const GTensorOptimizer *self, gsize group)
{
  gsize low = 0;

  for (gsize high = self->n_parameters; low < high;)
    {
      gsize middle = low + (high - low) / 2;

      if (self->parameters[middle].group < group)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static gboolean
is_integer_setting (const gchar *name)
{
  return g_str_equal (name, "nesterov");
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
put_group (GtCall *call, GTensorBundle *state, const GTensorOptimizer *self, gsize group)
{
  if (group > 0)
    put_number (call, state, group_key (group, "start").text,
                GT_INT64 ((gint64) find_start (self, group)));
  /* The learning rate of group 0 is in the state already, ahead of the method. */
  for (gint i = group == 0; i < GT_N_SETTINGS; i++)
    {
      const gchar *name = gt_setting_names[i];
      const gdouble *value = gt_find_setting (gt_group_settings (self, group), name);

      if (value != NULL)
        put_number (call, state, group_key (group, name).text,
                    is_integer_setting (name) ? GT_INT64 (*value != 0) : GT_DOUBLE (*value));
    }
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

/* Gives how many of the settings @state has. Release 1.0 stored only the first, and no method. */
static gint
check_method (GtCall *call, GTensorBundle *state, GtOptimizerKind wanted)
{
  static const gchar *const names[] = {
    [GT_SGD] = "SGD", [GT_ADAM] = "Adam", [GT_ADAMW] = "AdamW"
  };
  gint64 kind;

  if (!has (state, METHOD_KEY) && !has (state, group_key (0, "weight_decay").text))
    return 1;
  kind = find_number (call, state, METHOD_KEY, GT_INTEGER, GT_ADAMW).value.int64;
  if (!call->failed && kind != wanted)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the state is for %s, not %s", names[kind],
               names[wanted]);
  return GT_N_SETTINGS;
}

static void
check_groups (GtCall *call, GTensorBundle *state, const GTensorOptimizer *self)
{
  gsize n_groups = 1;

  while (has (state, group_key (n_groups, "start").text))
    n_groups++;
  if (n_groups != self->groups->len)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the number of parameter groups is %" G_GSIZE_FORMAT " in the state, but %u here",
               n_groups, self->groups->len);
  for (gsize group = 1; group < n_groups && !call->failed; group++)
    {
      gint64 start =
          find_number (call, state, group_key (group, "start").text, GT_INTEGER, 1e18).value.int64;

      if ((gsize) start != find_start (self, group))
        gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
                   "group %" G_GSIZE_FORMAT " starts at parameter %" G_GINT64_FORMAT
                   " in the state, but at %" G_GSIZE_FORMAT " here",
                   group, start, find_start (self, group));
    }
}

/* Changes the first @n_stored of @settings, which are those of @group. */
static void
read_settings (
    GtCall *call, GTensorBundle *state, gsize group, gint n_stored, GtHyperparameters *settings)
{
  for (gint i = 0; i < n_stored; i++)
    {
      const gchar *name = gt_setting_names[i];
      gdouble *value = gt_find_setting (settings, name);
      GtText key = group_key (group, name);

      if (value != NULL && is_integer_setting (name))
        *value = find_number (call, state, key.text, GT_INTEGER, 1).value.int64 != 0;
      else if (value != NULL)
        *value = find_number (call, state, key.text, GT_FLOAT, G_MAXDOUBLE).value.real;
    }
  gt_check_settings (call, settings);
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

/* The parameters of @self are made anew, since the settings in @groups may call for other slots. */
static GtTrainable *
read_parameters (GtCall *call, GTensorBundle *state, const GTensorOptimizer *self, GArray *groups)
{
  GtTrainable *restored;

  if (!gt_check_room_for (call, self->n_parameters, sizeof *restored))
    return NULL;
  restored = g_new0 (GtTrainable, self->n_parameters);
  for (gsize index = 0; index < self->n_parameters && gt_check_not_cancelled (call)
                        && gt_check_usable (call, self->parameters[index].tensor);
       index++)
    {
      const GtTrainable *old = &self->parameters[index];
      const GtMethod *method =
          gt_choose_method (&g_array_index (groups, GtHyperparameters, old->group));

      if (index == 0)
        check_none_unused (call, state, method);
      restored[index] = gt_trainable_start (call, old->tensor, old->group, method);
      read_progress (call, state, &restored[index], index);
    }
  if (!call->failed)
    return restored;
  gt_trainables_free (restored, self->n_parameters);
  return NULL;
}

/**
 * gtensor_optimizer_get_state:
 * @self: a #GTensorOptimizer
 * @error: return location for a #GError, or %NULL
 *
 * Copies all that makes the optimiser what it is: its method, each group's settings, and for each
 * parameter the number of its steps and its moments. The names start with `optimizer.`, so that the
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

  put_number (call, state, group_key (0, "learning_rate").text,
              GT_DOUBLE (gt_group_settings (self, 0)->learning_rate));
  if (self->n_parameters > 0)
    put_number (call, state, METHOD_KEY, GT_INT64 (gt_group_settings (self, 0)->kind));
  for (gsize group = 0; group < self->groups->len && self->n_parameters > 0; group++)
    put_group (call, state, self, group);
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
 *   parameters of the same shapes in the same order and groups; other tensors in it are ignored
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
  const gint n_stored = check_method (call, state, gt_group_settings (self, 0)->kind);
  g_autoptr (GArray) groups = g_array_copy (self->groups);
  GtTrainable *restored;

  check_groups (call, state, self);
  for (gsize group = 0; group < groups->len && !call->failed; group++)
    read_settings (call, state, group, n_stored, &g_array_index (groups, GtHyperparameters, group));
  if (has (state, key_for (self->n_parameters, "steps").text))
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "the state is for more than %" G_GSIZE_FORMAT " parameters", self->n_parameters);
  restored = read_parameters (call, state, self, groups);
  if (call->failed)
    return FALSE;

  gt_trainables_free (self->parameters, self->n_parameters);
  self->parameters = restored;
  g_array_unref (self->groups);
  self->groups = g_steal_pointer (&groups);
  return TRUE;
}
