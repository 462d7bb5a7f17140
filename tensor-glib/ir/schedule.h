#pragma once

/* Cuts a typed graph into passes, each of which is one loop over memory, and decides the few values that
 * are kept in between. The rest are computed again by each pass that needs them.
 *
 * Where the last passes all treat each row by itself, as in a softmax, they form a band: a back
 * end runs all of them on a few rows before it moves on, and what they keep is as small as that. */

#include "ir/typed-graph.h"

/* The most that a band keeps for one row, in bytes. */
#define GT_MAX_BAND_ROW_SIZE ((gint64) 448 << 10)
#define GT_MAX_BAND_SLOTS 64

/* Buffers are numbered: the typed graph's inputs, then its outputs, then temporaries. */
typedef struct
{
  const GtValue *value;
  guint last_pass;
  /* For a temporary of the band, the room that it takes there. Otherwise -1. */
  gint slot;
} GtTemporary;

/* A buffer gains the axes @inserted, and is broadcast to the shape of the pass. */
typedef struct
{
  guint buffer;
  GtAxes inserted;
  /* The step that gives, or takes, its elements. */
  guint step;
} GtAccess;

/* A constant, an operation or a cast, unless it is read from a buffer. */
typedef struct
{
  const GtValue *value;
  gboolean is_read;
  gint n_operands;
  guint operands[GT_MAX_ARITY];
} GtStep;

typedef struct
{
  const GtShape *shape;
  /* If set, the one write is reduced as this value says. */
  const GtValue *reduction;
  GArray *steps;
  GArray *writes;
  GArray *reads;
} GtPass;

typedef struct
{
  guint n_inputs;
  guint first_temporary;
  GArray *temporaries;
  GArray *passes;

  /* The band is the passes from this one on, of which there may be none. */
  guint first_band_pass;
  /* A row is an index of the leading axes, which all of those passes share. */
  gint n_row_axes;
  gint n_slots;
  gint64 slot_row_sizes[GT_MAX_BAND_SLOTS];
} GtSchedule;

/* The result points into @typed. */
GtSchedule *gt_schedule_new (const GtTypedGraph *typed);
void gt_schedule_free (GtSchedule *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtSchedule, gt_schedule_free)

static inline const GtPass *
gt_schedule_pass (const GtSchedule *self, guint index)
{
  return &g_array_index (self->passes, GtPass, index);
}

/* NULL if @buffer is an input or an output. */
static inline GtTemporary *
gt_schedule_temporary (const GtSchedule *self, guint buffer)
{
  return buffer < self->first_temporary
             ? NULL
             : &g_array_index (self->temporaries, GtTemporary, buffer - self->first_temporary);
}

/* In bytes. Checking has made sure that this doesn't overflow. */
static inline gint64
gt_temporary_size (const GtTemporary *self)
{
  return self->value->shape->size * gt_type_size (self->value->type);
}

static inline const GtStep *
gt_pass_step (const GtPass *self, guint index)
{
  return &g_array_index (self->steps, GtStep, index);
}

static inline guint
gt_pass_count_accesses (const GtPass *self)
{
  return self->writes->len + self->reads->len;
}

/* The writes come first. */
static inline const GtAccess *
gt_pass_access (const GtPass *self, guint index)
{
  return index < self->writes->len
             ? &g_array_index (self->writes, GtAccess, index)
             : &g_array_index (self->reads, GtAccess, index - self->writes->len);
}

/* In additions, roughly. */
static inline gint
gt_value_cost (const GtValue *value)
{
  return value->kind == GT_VALUE_APPLY ? gt_operations[value->code].cost
                                       : value->kind == GT_VALUE_CAST;
}

/* The passes, as text for people. @input_names has one for each input. */
gchar *gt_schedule_explain (const GtSchedule *schedule,
                            const GtTypedGraph *typed,
                            const gchar *const *input_names);
