#pragma once

/* Records are the nodes of the autograd graph: what each operation leaves for the backward pass. A tensor
 * requires a gradient when it has a record, either of the operation that made it or as a leaf.
 *
 * For example, if x is a leaf, y = x * w gets a record with an edge to the record of x, a saved twin of w,
 * and the rule (a vector-Jacobian product) that turns the gradient of y into that of x.
 *
 * An operation that is composed of others needs nothing. One that calls the back end, or that has a
 * better rule than its steps, computes under GT_UNRECORDED() and then calls gt_record(). */

#include "core/rule-token.h"
#include "core/tensor.h"
#include "runtime/walk.h"

/* What a rule is given. Tensors here have no dimension names, unless the rule keeps them. */
typedef struct
{
  GtCall *call;
  const GtRecord *record;
  /* For each output, its gradient, with its type and shape. NULL for some of several outputs. */
  GTensor *const *gradients;
  /* What gt_record_save() was given, in that order. */
  GTensor *const *saved;
  /* For each input, whether its gradient is needed, and where to put that. It is converted to the
   * input's type afterwards, and summed over the axes that the input was broadcast along. */
  const gboolean *wanted;
  GTensor **results;
} GtBackward;

typedef struct
{
  /* It must use operations that record, so that it can be differentiated in turn. */
  void (*backward) (const GtBackward *step);
  gboolean keeps_names;
} GtRule;

/* Where an input came from: which output of which record. */
typedef struct
{
  /* NULL for a tensor that requires no gradient. */
  GtRecord *record;
  guint output;
  /* The version of the tensor's storage when the edge was made, which shows any later write. */
  guint version;
} GtEdge;

typedef struct
{
  /* Storage and layout only: a record that held its own output would never be freed. */
  GTensor *twin;
  GtEdge origin;
} GtSaved;

/* The type and shape of an output, which its gradient must have too. */
typedef struct
{
  GtType type;
  gint rank;
  const gint64 *shape;
} GtForm;

struct _GtRecord
{
  gatomicrefcount ref_count;
  /* Whether it is a leaf's, or a backward pass from it would reach one. */
  gboolean reaches_leaf;
  /* Counts up with each new record, so a record depends only on those with smaller serials. */
  guint64 serial;
  /* NULL for a leaf, and for an operation that has no rule. */
  const GtRule *rule;
  /* The public operation, or NULL for a leaf. */
  const gchar *name;
  guint n_inputs;
  guint n_outputs;
  GtEdge *inputs;
  GtForm *outputs;
  /* NULL unless it has a user's rule, or depends on a record that has. */
  GtRuleToken *token;

  /* These are freed once a backward pass has used them. */
  GArray *saved;
  gpointer data;
  GDestroyNotify free_data;
  gboolean is_spent;

  /* For a leaf, a twin of it, and its gradient so far. A view of a leaf borrows the first. */
  GTensor *parameter;
  GTensor *gradient;

  GtDrop drop;
};

/* Whether an operation on @tensor, which may be NULL, has to be recorded. */
static inline gboolean
gt_is_tracked (const GTensor *tensor)
{
  return tensor != NULL && G_UNLIKELY (tensor->record != NULL) && !gt_is_paused;
}

static inline gboolean
gt_any_tracked (GTensor *const *tensors, gsize n_tensors)
{
  for (gsize i = 0; i < n_tensors; i++)
    if (gt_is_tracked (tensors[i]))
      return TRUE;
  return FALSE;
}

/* The value of an expression, computed with recording switched off. */
#define GT_UNRECORDED(...)                                                                         \
  __extension__({                                                                                  \
    gboolean gt_was_paused = gt_is_paused;                                                         \
    __auto_type gt_value = (gt_is_paused = TRUE, __VA_ARGS__);                                     \
    gt_is_paused = gt_was_paused;                                                                  \
    gt_value;                                                                                      \
  })

/* Records that the new tensors @outputs were made from @inputs, any of which may be NULL. With no
 * @rule, or with complex numbers, a backward pass through them fails. Gives NULL if there is nothing
 * to record or the call has failed; the outputs own the record otherwise. */
GtRecord *gt_record (GtCall *call,
                     const GtRule *rule,
                     GTensor *const *inputs,
                     gsize n_inputs,
                     GTensor *const *outputs,
                     gsize n_outputs);

#define GT_RECORD(call, rule, output, ...)                                                         \
  gt_record (call, rule, (GTensor *[]){ __VA_ARGS__ },                                             \
             sizeof ((GTensor *[]){ __VA_ARGS__ }) / sizeof (GTensor *), (GTensor *[]){ output },  \
             1)

/* These do nothing if @self is NULL. @tensor may be NULL too, to keep a place. */
void gt_record_save (GtRecord *self, GTensor *tensor);
void gt_record_copy_data (GtRecord *self, gconstpointer data, gsize size);

/* A record with no inputs, attached to @tensor: a leaf's unless it has a @rule. */
void gt_record_source (GTensor *tensor, const GtRule *rule);

/* Records @view, which gt_tensor_view() has just made of the tracked @base. */
void gt_record_view (GTensor *base, GTensor *view);

/* Makes @tensor an output of @record, or with NULL, of none. */
void gt_tensor_set_record (GTensor *tensor, GtRecord *record, guint output);

/* A tensor over the same elements that requires no gradient, and is in no scope. */
#define gt_detached_twin(tensor, keeps_names) GT_UNRECORDED (gt_tensor_twin (tensor, keeps_names))

/* A record with room for its edges, and with the types and shapes of @outputs. */
GtRecord *gt_record_new (gsize n_inputs, GTensor *const *outputs, gsize n_outputs);

/* Frees what only a backward pass needs. */
void gt_record_spend (GtRecord *self);
void gt_record_unref (GtRecord *self);

static inline gboolean
gt_record_is_leaf (const GtRecord *self)
{
  return self->name == NULL;
}

static inline const GtForm *
gt_record_input (const GtRecord *self, guint input)
{
  return &self->inputs[input].record->outputs[self->inputs[input].output];
}

static inline GtDimensions
gt_form_dimensions (const GtForm *form)
{
  return (GtDimensions){ form->rank, form->shape, NULL };
}

/* FALSE if a write of @source into another tensor would escape the recording of gradients.
 * gt_check_writable() covers the target. */
gboolean gt_check_untracked_source (GtCall *call, GTensor *source);

/* To be called for every write to a user's tensor, once it is certain. */
static inline void
gt_note_write (GTensor *target)
{
  __atomic_add_fetch (&target->array.storage->version, 1, __ATOMIC_RELAXED);
}

static inline guint
gt_tensor_version (const GTensor *tensor)
{
  return __atomic_load_n (&tensor->array.storage->version, __ATOMIC_RELAXED);
}

/* An edge to the operation that made @tensor. It holds a reference to that record. */
static inline GtEdge
gt_edge_to (GTensor *tensor)
{
  if (tensor->record != NULL)
    g_atomic_ref_count_inc (&tensor->record->ref_count);
  return (GtEdge){ tensor->record, tensor->record_output, gt_tensor_version (tensor) };
}
