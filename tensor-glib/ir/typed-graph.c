/* The typed graph as a container. ir/simplify.c adds the values. */

#include "ir/typed-graph.h"

#include "ir/cache.h"
#include "ir/graph.h"
#include "runtime/hash.h"
#include "runtime/headroom.h"
#include "runtime/walk.h"

#include <string.h>

static guint
hash_shape (gconstpointer data)
{
  const GtShape *shape = data;

  return gt_hash_bytes (0, shape->lengths, shape->rank * sizeof (gint64));
}

static gboolean
shapes_equal (gconstpointer first, gconstpointer second)
{
  const GtShape *a = first;
  const GtShape *b = second;

  return a->rank == b->rank
         && (a->rank == 0 || memcmp (a->lengths, b->lengths, a->rank * sizeof (gint64)) == 0);
}

/* What follows the index has no padding, and so is compared as bytes. */
#define TAIL(value) ((const gchar *) (value) + offsetof (GtValue, shape))
#define TAIL_SIZE (offsetof (GtValue, constant) + sizeof (GtElement) - offsetof (GtValue, shape))

static guint
hash_value (gconstpointer data)
{
  const GtValue *value = data;

  return gt_hash_bytes (((guint) value->code * GT_N_TYPES + value->type) * 8 + value->kind,
                        TAIL (value), TAIL_SIZE);
}

static gboolean
values_equal (gconstpointer first, gconstpointer second)
{
  const GtValue *a = first;
  const GtValue *b = second;

  return a->kind == b->kind && a->code == b->code && a->type == b->type
         && memcmp (TAIL (a), TAIL (b), TAIL_SIZE) == 0;
}

static void
clear_output (gpointer data)
{
  g_free (((GtOutput *) data)->names);
}

GtTypedGraph *
gt_typed_graph_new (guint n_inputs, gboolean optimises)
{
  GtTypedGraph *self = g_atomic_rc_box_new0 (GtTypedGraph);

  self->serial = gt_next_serial ();
  self->optimises = optimises;
  self->n_inputs = n_inputs;
  self->values = g_ptr_array_new_with_free_func (g_free);
  self->outputs = g_array_new (FALSE, FALSE, sizeof (GtOutput));
  g_array_set_clear_func (self->outputs, clear_output);
  self->shapes = g_hash_table_new_full (hash_shape, shapes_equal, g_free, NULL);
  self->known = g_hash_table_new (hash_value, values_equal);
  return self;
}

GtTypedGraph *
gt_typed_graph_ref (GtTypedGraph *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_typed_graph (gpointer data)
{
  GtTypedGraph *self = data;

  for (gint i = 0; i < GT_N_PLANS; i++)
    if (self->plans[i] != NULL)
      self->plans[i]->free (self->plans[i]);
  g_clear_pointer (&self->known, g_hash_table_unref);
  g_array_unref (self->outputs);
  g_ptr_array_unref (self->values);
  g_hash_table_unref (self->shapes);
}

void
gt_typed_graph_unref (GtTypedGraph *self)
{
  g_atomic_rc_box_release_full (self, clear_typed_graph);
}

const GtShape *
gt_typed_graph_shape (GtTypedGraph *self, const gint64 *lengths, gint rank)
{
  GtShape *shape =
      g_hash_table_lookup (self->shapes, &(GtShape){ .rank = rank, .lengths = lengths });
  gint64 *own;

  if (shape != NULL)
    return shape;
  shape = g_malloc (sizeof *shape + rank * sizeof *lengths);
  own = (gint64 *) (shape + 1);
  for (gint axis = 0; axis < rank; axis++)
    own[axis] = lengths[axis];
  *shape = (GtShape){ rank, gt_product (lengths, rank), own };
  g_hash_table_add (self->shapes, shape);
  return shape;
}

/* One block holds the list and its strings. */
static gchar **
copy_names (const gchar *const *names, gint rank)
{
  gsize size = rank * sizeof (gchar *);
  gchar **copies;
  gchar *text;

  for (gint axis = 0; axis < rank; axis++)
    size += names[axis] != NULL ? strlen (names[axis]) + 1 : 0;
  copies = g_malloc0 (size);
  text = (gchar *) (copies + rank);
  for (gint axis = 0; axis < rank; axis++)
    if (names[axis] != NULL)
      {
        copies[axis] = text;
        text = g_stpcpy (text, names[axis]) + 1;
      }
  return copies;
}

void
gt_typed_graph_add_output (GtTypedGraph *self,
                           GtValue *value,
                           const gchar *const *names,
                           gboolean is_literal)
{
  gint rank = value->shape->rank;
  GtOutput output = { value, names != NULL && rank > 0 ? copy_names (names, rank) : NULL,
                      is_literal };

  g_array_append_val (self->outputs, output);
}

static gpointer
get_operand (gconstpointer value, guint i, gpointer data)
{
  return ((const GtValue *) value)->operands[i];
}

GtTypedGraph *
gt_typed_graph_finish (GtTypedGraph *self)
{
  g_autoptr (GPtrArray) dead = self->values;
  g_autoptr (GPtrArray) roots = g_ptr_array_new ();

  g_clear_pointer (&self->known, g_hash_table_unref);
  for (guint i = 0; i < self->outputs->len; i++)
    g_ptr_array_add (roots, gt_typed_graph_output (self, i)->value);
  self->values = gt_postorder (roots->pdata, roots->len, get_operand, NULL);
  g_ptr_array_set_free_func (self->values, g_free);
  for (guint index = 0; index < self->values->len; index++)
    {
      dead->pdata[gt_typed_graph_value (self, index)->index] = NULL;
      gt_typed_graph_value (self, index)->index = index;
    }
  return self;
}

gsize
gt_typed_graph_cost (const GtTypedGraph *self)
{
  return 3 * sizeof (GtValue) * (self->values->len + self->outputs->len)
         + GT_MAX_RANK * sizeof (gint64) * g_hash_table_size (self->shapes);
}

GtArray
gt_expand_array (const GtArray *array, GtAxes inserted, const GtShape *shape, gint64 *strides)
{
  gint first = shape->rank - array->rank - __builtin_popcountll (inserted);

  for (gint axis = 0, own = 0; axis < shape->rank; axis++)
    if (axis < first || (inserted & GT_AXIS (axis - first)))
      strides[axis] = 0;
    else
      strides[axis] = gt_array_broadcast_stride (array, array->rank, own++);
  return (
      GtArray){ array->storage, array->offset, array->type, shape->rank, shape->lengths, strides };
}

GtArray
gt_packed_array (GtStorage *storage, GtType type, const GtShape *shape, gint64 *strides)
{
  gint64 stride = gt_type_size (type);

  for (gint axis = shape->rank - 1; axis >= 0; axis--)
    {
      strides[axis] = stride;
      stride *= shape->lengths[axis];
    }
  return (GtArray){ storage, 0, type, shape->rank, shape->lengths, strides };
}

const GtPlan *
gt_typed_graph_get_plan (GtCall *call,
                         GtTypedGraph *self,
                         GtPlanSlot slot,
                         GtPlan *(*compile) (const GtTypedGraph *typed))
{
  GtPlan *plan = g_atomic_pointer_get (&self->plans[slot]);

  if (plan != NULL || !gt_check_headroom (call, self->values->len * GT_NODE_COST))
    return plan;
  plan = compile (self);
  /* Another thread may have been quicker. */
  if (!g_atomic_pointer_compare_and_exchange (&self->plans[slot], NULL, plan))
    plan->free (plan);
  return g_atomic_pointer_get (&self->plans[slot]);
}
