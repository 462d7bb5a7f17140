/* An optimiser's groups of parameters, and the settings of each. */

#include "nn/checks.h"
#include "nn/optimizer.h"
#include "runtime/quote.h"

const gchar *const gt_setting_names[GT_N_SETTINGS] = {
  "learning_rate", "nesterov", "weight_decay", "momentum", "beta1", "beta2", "epsilon",
};

gdouble *
gt_find_setting (GtHyperparameters *settings, const gchar *name)
{
  const gboolean is_sgd = settings->kind == GT_SGD;
  gdouble *const places[GT_N_SETTINGS] = {
    &settings->learning_rate,
    is_sgd ? &settings->nesterov : NULL,
    &settings->weight_decay,
    is_sgd ? &settings->betas[0] : NULL,
    is_sgd ? NULL : &settings->betas[0],
    is_sgd ? NULL : &settings->betas[1],
    is_sgd ? NULL : &settings->epsilon,
  };

  for (gint i = 0; i < GT_N_SETTINGS; i++)
    if (g_str_equal (name, gt_setting_names[i]))
      return places[i];
  return NULL;
}

/* Copies the settings of @group to @settings, and gives the place there of the one that a user names. */
static gdouble *
find_named (GtCall *call,
            const GTensorOptimizer *self,
            gsize group,
            const gchar *name,
            GtHyperparameters *settings)
{
  gdouble *place;

  if (group >= self->groups->len)
    return gt_fail_null (call, INDEX, "there is no group %" G_GSIZE_FORMAT " among %u", group,
                         self->groups->len);
  *settings = *gt_group_settings (self, group);
  place = gt_find_setting (settings, g_str_equal (name, "lr")    ? "learning_rate"
                                     : g_str_equal (name, "eps") ? "epsilon"
                                                                 : name);
  if (place == NULL)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "there is no setting %s, only learning_rate, weight_decay, %s", GT_QUOTED (name),
               settings->kind == GT_SGD ? "momentum and nesterov" : "beta1, beta2 and epsilon");
  return place;
}

static void
share_slots (GtTrainable *self, const GtTrainable *other)
{
  self->progress.n_steps = other->progress.n_steps;
  for (gint i = 0; i < self->n_slots; i++)
    for (gint k = 0; k < other->n_slots; k++)
      if (g_str_equal (self->slot_names[i], other->slot_names[k]))
        g_set_object (&self->progress.slots[i], other->progress.slots[k]);
}

/* SGD gains a velocity when its momentum leaves 0, and drops it on the way back. Other slots stay. */
static gboolean
change_method (GtCall *call, GTensorOptimizer *self, gsize group, const GtMethod *method)
{
  GtTrainable *changed;

  if (!gt_check_room_for (call, self->n_parameters, sizeof *changed))
    return FALSE;
  changed = g_new0 (GtTrainable, self->n_parameters);
  for (gsize i = 0; i < self->n_parameters && gt_check_not_cancelled (call); i++)
    if (self->parameters[i].group == group)
      changed[i] = gt_trainable_start (call, self->parameters[i].tensor, group, method);
  for (gsize i = 0; i < self->n_parameters && !call->failed; i++)
    if (self->parameters[i].group == group)
      {
        GtTrainable old = self->parameters[i];

        share_slots (&changed[i], &old);
        self->parameters[i] = changed[i];
        changed[i] = old;
      }
  gt_trainables_free (changed, self->n_parameters);
  return !call->failed;
}

/**
 * gtensor_optimizer_add_group:
 * @self: a #GTensorOptimizer
 * @parameters: (array length=n_parameters) (nullable): mutable float leaves that share no memory,
 *   with each other or with those that @self has
 * @n_parameters: the length of @parameters, which may be 0
 * @error: return location for a #GError, or %NULL
 *
 * Adds a group of parameters after the others. It starts with the settings that group 0 has now,
 * and gtensor_optimizer_set_setting() changes those. Training may have begun.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.1
 */
gboolean
gtensor_optimizer_add_group (GTensorOptimizer *self,
                             GTensor *const *parameters,
                             gsize n_parameters,
                             GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), FALSE);
  GT_REQUIRE (gt_are_tensors (parameters, n_parameters), FALSE);

  GtCall *call = GT_CALL ("add_group", error);
  GtHyperparameters settings = *gt_group_settings (self, 0);

  if (self->n_parameters == 0)
    return gt_fail (call, INVALID_ARGUMENT,
                    "the optimiser has no method; make it with sgd, adam or adamw");
  if (!gt_optimizer_append (call, self, self->groups->len, &settings, parameters, n_parameters))
    return FALSE;
  g_array_append_val (self->groups, settings);
  return TRUE;
}

/**
 * gtensor_optimizer_get_n_groups:
 * @self: a #GTensorOptimizer
 *
 * Counts the groups of parameters.
 *
 * Returns: their number, which is at least 1
 *
 * Since: 1.1
 */
gsize
gtensor_optimizer_get_n_groups (GTensorOptimizer *self)
{
  g_return_val_if_fail (GTENSOR_IS_OPTIMIZER (self), 0);

  return self->groups->len;
}

/**
 * gtensor_optimizer_get_setting:
 * @self: a #GTensorOptimizer
 * @group: the index of a group, from 0
 * @name: as for gtensor_optimizer_set_setting()
 * @error: return location for a #GError, or %NULL
 *
 * Gives a setting of one group, as the next step will use it.
 *
 * Returns: its value, or 0 on error
 *
 * Since: 1.1
 */
gdouble
gtensor_optimizer_get_setting (GTensorOptimizer *self,
                               gsize group,
                               const gchar *name,
                               GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), 0);
  GT_REQUIRE (name != NULL, 0);

  GtHyperparameters settings;
  const gdouble *place = find_named (GT_CALL ("get_setting", error), self, group, name, &settings);

  return place != NULL ? *place : 0;
}

/**
 * gtensor_optimizer_set_setting:
 * @self: a #GTensorOptimizer
 * @group: the index of a group, from 0
 * @name: that of a parameter of the constructor, such as `learning_rate` or `weight_decay`; `lr` and
 *   `eps` will do too
 * @value: what the constructor would take, with 0 or 1 for `nesterov`
 * @error: return location for a #GError, or %NULL
 *
 * Changes a setting of one group. A schedule may do that before every step. A momentum of 0 drops
 * the group's velocities.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.1
 */
gboolean
gtensor_optimizer_set_setting (
    GTensorOptimizer *self, gsize group, const gchar *name, gdouble value, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);

  GtCall *call = GT_CALL ("set_setting", error);
  GtHyperparameters settings;
  gdouble *place = find_named (call, self, group, name, &settings);

  if (place == NULL)
    return FALSE;
  *place = value;
  if (!gt_check_settings (call, &settings))
    return FALSE;
  if (gt_choose_method (&settings) != gt_choose_method (gt_group_settings (self, group))
      && !change_method (call, self, group, gt_choose_method (&settings)))
    return FALSE;
  *gt_group_settings (self, group) = settings;
  return TRUE;
}

/**
 * gtensor_optimizer_get_learning_rate:
 * @self: a #GTensorOptimizer
 *
 * Gives the learning rate of the next step, for group 0.
 *
 * Returns: the rate
 *
 * Since: 1.0
 */
gdouble
gtensor_optimizer_get_learning_rate (GTensorOptimizer *self)
{
  g_return_val_if_fail (GTENSOR_IS_OPTIMIZER (self), 0);

  return gt_group_settings (self, 0)->learning_rate;
}

/**
 * gtensor_optimizer_set_learning_rate:
 * @self: a #GTensorOptimizer
 * @learning_rate: a finite number that isn't negative
 * @error: return location for a #GError, or %NULL
 *
 * Changes the learning rate of all groups. That costs nothing, so a schedule may do it before every
 * step. If the groups have different rates, this is an error, since it would lose the difference:
 * use gtensor_optimizer_set_setting() on each.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_optimizer_set_learning_rate (GTensorOptimizer *self, gdouble learning_rate, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_OPTIMIZER (self), FALSE);

  GtCall *call = GT_CALL ("set_learning_rate", error);
  const gdouble first = gt_group_settings (self, 0)->learning_rate;

  if (!gt_check_not_negative (call, "the learning rate", learning_rate))
    return FALSE;
  for (guint group = 1; group < self->groups->len; group++)
    if (gt_group_settings (self, group)->learning_rate != first)
      return gt_fail (call, INVALID_ARGUMENT,
                      "groups 0 and %u have different rates, %g and %g; set the rate of each group",
                      group, first, gt_group_settings (self, group)->learning_rate);
  for (guint group = 0; group < self->groups->len; group++)
    gt_group_settings (self, group)->learning_rate = learning_rate;
  return TRUE;
}
