/* Detects data races on workgroup buffers, from a history of accesses to each element. */

#include "ir/program/races.h"

typedef enum
{
  ACCESS_LOAD,
  ACCESS_STORE,
  ACCESS_ATOMIC,
  N_ACCESSES
} Access;

#define NOBODY 0
#define SEVERAL G_MAXUINT16

/* What has been done to one element since the last barrier. */
typedef struct
{
  guint64 phase;
  /* For each access, the invocation that made it, counted from 1, and the line. */
  guint16 invocations[N_ACCESSES];
  gint lines[N_ACCESSES];
} History;

G_STATIC_ASSERT (sizeof (History) <= GT_RACES_OVERHEAD);

struct _GtRaces
{
  const GtProgram *program;
  /* For each group, the number of barriers that it has passed. */
  guint64 *phases;
  /* For each buffer, those of all its elements in each group. */
  GPtrArray *histories;
};

GtRaces *
gt_races_new (const GtProgram *program, gint64 n_groups)
{
  GtRaces *self = g_new (GtRaces, 1);

  *self = (GtRaces){ program, g_new0 (guint64, n_groups), g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < program->interface.buffers->len; i++)
    g_ptr_array_add (
        self->histories,
        g_new0 (History, n_groups * gt_interface_buffer (&program->interface, i)->length));
  return self;
}

void
gt_races_free (GtRaces *self)
{
  g_ptr_array_unref (self->histories);
  g_free (self->phases);
  g_free (self);
}

void
gt_races_pass_barrier (GtRaces *self, gint64 group)
{
  self->phases[group]++;
}

void
gt_races_note (GtCall *call,
               GtRaces *self,
               const GtCommand *command,
               gint64 lane,
               gint64 index,
               gboolean stores_same)
{
  static const gchar *const verbs[N_ACCESSES] = { "loads", "stores", "updates" };
  const GtBuffer *buffer = gt_command_buffer (self->program, command);
  gint64 group_size = gt_product (self->program->interface.workgroup_size, GT_GRID_RANK);
  gint64 group = lane / group_size;
  guint16 invocation = (guint16) (lane % group_size + 1);
  History *history =
      (History *) self->histories->pdata[command->target] + group * buffer->length + index;
  Access access = command->kind == GT_COMMAND_LOAD    ? ACCESS_LOAD
                  : command->kind == GT_COMMAND_STORE ? ACCESS_STORE
                                                      : ACCESS_ATOMIC;

  if (history->phase != self->phases[group])
    *history = (History){ .phase = self->phases[group] };
  for (Access earlier = 0; earlier < N_ACCESSES; earlier++)
    if (history->invocations[earlier] != NOBODY && history->invocations[earlier] != invocation
        && (earlier != access || (access == ACCESS_STORE && !stores_same)))
      gt_report_at (
          call, command->place, GTENSOR_ERROR_INVALID_ARGUMENT,
          "an invocation %s %.80s[%" G_GINT64_FORMAT
          "], which another %s at line %d; put a barrier between them, or use atomics for both",
          verbs[access], buffer->name, index, verbs[earlier], history->lines[earlier]);
  if (history->invocations[access] == NOBODY)
    history->lines[access] = command->place.line;
  history->invocations[access] =
      history->invocations[access] == NOBODY || history->invocations[access] == invocation
          ? invocation
          : SEVERAL;
}
