/* The second half of scheduling: once the values are placed (placement.h), this lists the passes, with
 * the steps, reads and writes of each. */

#include "ir/schedule.h"

#include "ir/placement.h"
#include "runtime/walk.h"

#define NO_BUFFER G_MAXUINT

typedef struct
{
  const GtTypedGraph *typed;
  GtSchedule *schedule;
  GtPlacement *placements;
  /* For each value, where it lies once a pass has written it, and its step in the current pass. */
  guint *buffers;
  guint *steps;
} Scheduler;

static gboolean
is_read (const Scheduler *self, const GtValue *value)
{
  return self->buffers[value->index] != NO_BUFFER || gt_value_is_view (value);
}

static gpointer
get_computed_operand (gconstpointer value, guint i, gpointer data)
{
  return is_read (data, value) ? NULL : ((const GtValue *) value)->operands[i];
}

static void
add_access (Scheduler *self, GArray *accesses, guint buffer, GtAxes inserted, guint step)
{
  GtTemporary *temporary = gt_schedule_temporary (self->schedule, buffer);

  g_array_append_vals (accesses, &(GtAccess){ buffer, inserted, step }, 1);
  if (temporary != NULL)
    temporary->last_pass = self->schedule->passes->len - 1;
}

static void
add_step (Scheduler *self, GtPass *pass, const GtValue *value)
{
  GtStep step = { .value = value, .is_read = is_read (self, value) };

  if (value->kind == GT_VALUE_EXPAND && !step.is_read)
    {
      self->steps[value->index] = self->steps[value->operands[0]->index];
      return;
    }
  self->steps[value->index] = pass->steps->len;
  if (self->buffers[value->index] != NO_BUFFER)
    add_access (self, pass->reads, self->buffers[value->index], 0, pass->steps->len);
  else if (step.is_read)
    add_access (self, pass->reads, self->buffers[value->operands[0]->index], value->axes,
                pass->steps->len);
  for (; !step.is_read && value->operands[step.n_operands] != NULL; step.n_operands++)
    step.operands[step.n_operands] = self->steps[value->operands[step.n_operands]->index];
  g_array_append_val (pass->steps, step);
}

/* Adds a pass that computes @results, and has yet to write them. */
static GtPass *
add_pass (Scheduler *self, GtValue *const *results, guint n_results)
{
  g_autoptr (GPtrArray) values =
      gt_postorder ((gpointer const *) results, n_results, get_computed_operand, self);
  GArray *passes = self->schedule->passes;
  GtPass *pass;

  g_array_set_size (passes, passes->len + 1);
  pass = &g_array_index (passes, GtPass, passes->len - 1);

  *pass = (GtPass){ results[0]->shape, NULL, g_array_new (FALSE, FALSE, sizeof (GtStep)),
                    g_array_new (FALSE, FALSE, sizeof (GtAccess)),
                    g_array_new (FALSE, FALSE, sizeof (GtAccess)) };
  for (guint i = 0; i < values->len; i++)
    add_step (self, pass, values->pdata[i]);
  return pass;
}

static void
keep (Scheduler *self, GtValue *value, guint buffer)
{
  GtSchedule *schedule = self->schedule;
  GtValue *result = value->kind == GT_VALUE_REDUCE ? value->operands[0] : value;
  GtPass *pass = add_pass (self, &result, 1);

  if (buffer == NO_BUFFER)
    {
      buffer = schedule->first_temporary + schedule->temporaries->len;
      g_array_append_vals (schedule->temporaries, &(GtTemporary){ .value = value, .slot = -1 }, 1);
    }
  pass->reduction = result != value ? value : NULL;
  add_access (self, pass->writes, buffer, value->dropped, self->steps[result->index]);
  self->buffers[value->index] = buffer;
}

static void
add_output_pass (Scheduler *self, const GArray *outputs)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new ();
  GtPass *pass;

  for (guint i = 0; i < outputs->len; i++)
    g_ptr_array_add (results,
                     gt_typed_graph_output (self->typed, g_array_index (outputs, guint, i))->value);
  pass = add_pass (self, (GtValue **) results->pdata, results->len);
  for (guint i = 0; i < outputs->len; i++)
    add_access (self, pass->writes, self->typed->n_inputs + g_array_index (outputs, guint, i), 0,
                self->steps[((GtValue *) results->pdata[i])->index]);
}

/* Adds the passes of the band, or those before it. */
static void
add_passes (Scheduler *self, gboolean of_band)
{
  const GtTypedGraph *typed = self->typed;
  g_autoptr (GHashTable) output_buffers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) group_by_shape = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint i = 0; i < typed->outputs->len; i++)
    {
      GtValue *value = gt_typed_graph_output (typed, i)->value;
      GArray *group = g_hash_table_lookup (group_by_shape, value->shape);

      if (self->placements[value->index].is_in_band != of_band)
        continue;
      if (self->placements[value->index].is_kept && !g_hash_table_contains (output_buffers, value))
        {
          g_hash_table_insert (output_buffers, value, GUINT_TO_POINTER (typed->n_inputs + i + 1));
          continue;
        }
      if (group == NULL)
        {
          group = g_array_new (FALSE, FALSE, sizeof (guint));
          g_ptr_array_add (groups, group);
          g_hash_table_insert (group_by_shape, (gpointer) value->shape, group);
        }
      g_array_append_val (group, i);
    }

  for (guint index = 0; index < typed->values->len; index++)
    if (self->placements[index].is_kept && self->placements[index].is_in_band == of_band)
      keep (self, gt_typed_graph_value (typed, index),
            GPOINTER_TO_UINT (
                g_hash_table_lookup (output_buffers, gt_typed_graph_value (typed, index)))
                - 1);
  for (guint i = 0; i < groups->len; i++)
    add_output_pass (self, groups->pdata[i]);
}

/* Temporaries take turns in slots of their size. FALSE if a row needs too much room. */
static gboolean
assign_slots (GtSchedule *self)
{
  guint busy_until[GT_MAX_BAND_SLOTS] = { 0 };
  gint64 total = 0;

  for (guint index = self->first_band_pass; index < self->passes->len; index++)
    {
      GtTemporary *temporary =
          gt_schedule_temporary (self, gt_pass_access (gt_schedule_pass (self, index), 0)->buffer);
      const GtShape *shape =
          temporary != NULL ? temporary->value->shape : gt_schedule_pass (self, index)->shape;
      gint64 size = gt_product (shape->lengths + self->n_row_axes, shape->rank - self->n_row_axes);
      gint slot = 0;

      /* A row that leaves the cache gains nothing, and might be all that the threads can share. */
      if (size > GT_MAX_BAND_ROW_SIZE / 4)
        return FALSE;
      if (temporary == NULL)
        continue;
      size *= gt_type_size (temporary->value->type);
      while (slot < self->n_slots
             && (busy_until[slot] >= index || self->slot_row_sizes[slot] != size))
        slot++;
      if (slot == GT_MAX_BAND_SLOTS)
        return FALSE;
      if (slot == self->n_slots)
        total += self->slot_row_sizes[self->n_slots++] = size;
      busy_until[slot] = temporary->last_pass;
      temporary->slot = slot;
    }
  return total <= GT_MAX_BAND_ROW_SIZE;
}

static void
clear_pass (gpointer data)
{
  GtPass *pass = data;

  g_array_unref (pass->steps);
  g_array_unref (pass->writes);
  g_array_unref (pass->reads);
}

static GtSchedule *
schedule_with_rows (const GtTypedGraph *typed, const GtShape *shape, gint n_row_axes)
{
  GtSchedule *schedule = g_new0 (GtSchedule, 1);
  Scheduler self = { typed, schedule, gt_place_values (typed, shape, n_row_axes),
                     g_new (guint, typed->values->len), g_new0 (guint, typed->values->len) };

  schedule->n_inputs = typed->n_inputs;
  schedule->first_temporary = typed->n_inputs + typed->outputs->len;
  schedule->temporaries = g_array_new (FALSE, FALSE, sizeof (GtTemporary));
  schedule->passes = g_array_new (FALSE, FALSE, sizeof (GtPass));
  schedule->n_row_axes = n_row_axes;
  g_array_set_clear_func (schedule->passes, clear_pass);
  for (guint index = 0; index < typed->values->len; index++)
    {
      const GtValue *value = gt_typed_graph_value (typed, index);

      self.buffers[index] = value->kind == GT_VALUE_INPUT ? (guint) value->code : NO_BUFFER;
    }

  add_passes (&self, FALSE);
  schedule->first_band_pass = schedule->passes->len;
  add_passes (&self, TRUE);
  /* A band of one pass has nothing to keep in cache. */
  if (schedule->passes->len == schedule->first_band_pass + 1)
    schedule->first_band_pass++;

  g_free (self.steps);
  g_free (self.buffers);
  g_free (self.placements);
  return schedule;
}

GtSchedule *
gt_schedule_new (const GtTypedGraph *typed)
{
  const GtShape *shape = NULL;
  gint n_row_axes = gt_find_row_axes (typed, &shape);
  GtSchedule *self = schedule_with_rows (typed, shape, n_row_axes);

  if (assign_slots (self))
    return self;
  gt_schedule_free (self);
  return schedule_with_rows (typed, NULL, 0);
}

void
gt_schedule_free (GtSchedule *self)
{
  g_array_unref (self->passes);
  g_array_unref (self->temporaries);
  g_free (self);
}
