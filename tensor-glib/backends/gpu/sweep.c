#include "backends/gpu/sweep.h"

#include "ir/interpret.h"

#include <string.h>

/* A longer kernel has work enough to hide its loads. */
#define MAX_COPIED_TERMS 64

typedef enum
{
  UNUSED_NUMBER,
  NUMBER,
  LOAD,
  POSITION,
  CAST,
  APPLY,
  STORE,
} Kind;

/* It has no padding, being part of a key. */
typedef struct
{
  Kind kind;
  /* A GtOp, or the place of an array. */
  guint code;
  GtType type;
  guint n_operands;
  guint operands[GT_MAX_ARITY];
} Term;

void
gt_sweep_init (GtSweep *self, GtGpu *gpu, const gint64 *shape, gint rank)
{
  *self = (GtSweep){ gpu,
                     rank,
                     shape,
                     g_array_sized_new (FALSE, FALSE, sizeof (Term), 8),
                     g_array_sized_new (FALSE, TRUE, sizeof (GtElement), 8),
                     g_array_sized_new (FALSE, FALSE, sizeof (GtArray), 4),
                     0 };
}

void
gt_sweep_clear (GtSweep *self)
{
  g_array_unref (self->arrays);
  g_array_unref (self->numbers);
  g_array_unref (self->terms);
}

static Term *
get_term (const GtSweep *self, guint term)
{
  return &g_array_index (self->terms, Term, term);
}

GtType
gt_sweep_get_type (const GtSweep *self, guint term)
{
  return get_term (self, term)->type;
}

gboolean
gt_sweep_is_widened (const GtSweep *self, guint term)
{
  return get_term (self, term)->kind == CAST && get_term (self, term)->type == GT_F64;
}

const GtElement *
gt_sweep_get_number (const GtSweep *self, guint term)
{
  return get_term (self, term)->kind <= NUMBER ? &g_array_index (self->numbers, GtElement, term)
                                               : NULL;
}

void
gt_sweep_use (GtSweep *self, guint term)
{
  get_term (self, term)->kind = MAX (get_term (self, term)->kind, NUMBER);
}

static guint
add_term (GtSweep *self, Term term)
{
  for (guint i = 0; i < term.n_operands; i++)
    gt_sweep_use (self, term.operands[i]);
  g_array_append_val (self->terms, term);
  return self->terms->len - 1;
}

static guint
add_array (GtSweep *self, const GtArray *array)
{
  return g_array_append_vals (self->arrays, array, 1)->len - 1;
}

guint
gt_sweep_number (GtSweep *self, GtType type, gconstpointer element)
{
  guint term = add_term (self, (Term){ UNUSED_NUMBER, .type = type });

  g_array_set_size (self->numbers, term + 1);
  memcpy (&g_array_index (self->numbers, GtElement, term), element, gt_type_size (type));
  return term;
}

guint
gt_sweep_load (GtSweep *self, const GtArray *array)
{
  if (array->storage->device == NULL)
    return gt_sweep_number (self, array->type, gt_array_data (array));
  return add_term (self, (Term){ LOAD, add_array (self, array), .type = array->type });
}

guint
gt_sweep_load_displaced (GtSweep *self, const GtArray *array, guint bytes)
{
  return add_term (self, (Term){ LOAD, add_array (self, array), array->type, 1, { bytes } });
}

guint
gt_sweep_position (GtSweep *self, const gint64 *weights)
{
  GtArray counted = { NULL, 0, GT_U8, self->rank, self->shape, weights };

  return add_term (self, (Term){ POSITION, add_array (self, &counted), .type = GT_I64 });
}

guint
gt_sweep_cast (GtSweep *self, guint term, GtType type)
{
  const GtElement *number = gt_sweep_get_number (self, term);
  GTensorScalar value;
  GtElement result;

  if (gt_sweep_get_type (self, term) == type)
    return term;
  if (number == NULL)
    return add_term (self, (Term){ CAST, 0, type, 1, { term } });

  value = gt_scalar_load (gt_sweep_get_type (self, term), number);
  gt_scalar_store (&value, type, &result);
  return gt_sweep_number (self, type, &result);
}

static guint
fold (GtSweep *self, const Term *term)
{
  GtSignature signature = { .result = term->type };
  const GtElement *elements[GT_MAX_ARITY] = { NULL };
  GtElement result;

  for (guint i = 0; i < term->n_operands; i++)
    {
      signature.operands[i] = gt_sweep_get_type (self, term->operands[i]);
      elements[i] = gt_sweep_get_number (self, term->operands[i]);
    }
  result = gt_apply_to_elements (term->code, &signature, elements);
  return gt_sweep_number (self, term->type, &result);
}

guint
gt_sweep_apply (GtSweep *self, GtOp op, GtType type, const guint *operands)
{
  Term term = { APPLY, op, type, gt_operations[op].arity, { 0 } };
  gboolean is_known = TRUE;

  for (guint i = 0; i < term.n_operands; i++)
    {
      term.operands[i] = operands[i];
      is_known &= gt_sweep_get_number (self, operands[i]) != NULL;
    }
  return is_known ? fold (self, &term) : add_term (self, term);
}

static void
add_store (GtSweep *self, const GtArray *array, Term store)
{
  store.operands[0] = gt_sweep_cast (self, store.operands[0], array->type);
  store.code = add_array (self, array);
  store.type = array->type;
  add_term (self, store);
  self->n_stores++;
}

void
gt_sweep_store (GtSweep *self, const GtArray *array, guint term)
{
  add_store (self, array, (Term){ STORE, .n_operands = 1, .operands = { term } });
}

void
gt_sweep_store_displaced_if (
    GtSweep *self, const GtArray *array, guint term, guint bytes, guint condition)
{
  add_store (self, array, (Term){ STORE, .n_operands = 3, .operands = { term, bytes, condition } });
}

gint
gt_sweep_count_copies (const GtSweep *self, gint64 size)
{
  GtOperands operands = gt_sweep_operands (self);
  gint64 widest = 1;

  if (size < GT_LARGE_SIZE || self->terms->len > MAX_COPIED_TERMS)
    return 1;
  for (guint i = 0; i < operands.n_arrays; i++)
    widest = MAX (widest, gt_type_size (operands.arrays[i].type));
  return widest < 4 ? 8 : 4;
}

void
gt_sweep_add_to_launch (const GtSweep *self, GtLaunch *launch)
{
  const GtArray *arrays = gt_sweep_operands (self).arrays;

  gt_key_append_number (&launch->key, self->terms->len);
  gt_key_append (&launch->key, self->terms->data, self->terms->len * sizeof (Term));
  for (guint i = 0; i < self->terms->len; i++)
    {
      const Term *term = get_term (self, i);

      if (term->kind == NUMBER)
        gt_launch_add_element (launch, GT_NUMBERED ("number", (gint) i), term->type,
                               *gt_sweep_get_number (self, i));
      else if (term->kind == LOAD)
        gt_launch_add_input (launch, GT_NUMBERED ("array", (gint) term->code), &arrays[term->code]);
      else if (term->kind == STORE)
        gt_launch_add_output (launch, GT_NUMBERED ("array", (gint) term->code),
                              &arrays[term->code]);
    }
}

static void
write_offset (GString *body, const Term *term, gint copy, gboolean has_base)
{
  if (has_base)
    g_string_append_printf (body, "at_0_0_%u + at_1_%d_%u", term->code, copy, term->code);
  else
    g_string_append_printf (body, "at_0_%d_%u", copy, term->code);
}

static void
write_value (GString *body, const Term *term, guint index, gint copy, gboolean has_base)
{
  if (term->kind == NUMBER)
    {
      g_string_append_printf (body, "number_%u", index);
      return;
    }

  if (term->kind == LOAD)
    g_string_append_printf (body, "array_%u[", term->code);
  else
    g_string_append_printf (body, "%s(",
                            term->kind == APPLY ? gt_operations[term->code].name
                                                : gt_type_name (term->type));
  if (term->kind == LOAD || term->kind == POSITION)
    write_offset (body, term, copy, has_base);
  for (guint i = 0; i < term->n_operands; i++)
    g_string_append_printf (body, "%sv_%d_%u",
                            term->kind == LOAD ? " + "
                            : i > 0            ? ", "
                                               : "",
                            copy, term->operands[i]);
  g_string_append_c (body, term->kind == LOAD ? ']' : ')');
}

void
gt_sweep_write_terms (const GtSweep *self,
                      GString *body,
                      const gchar *indent,
                      gint first,
                      gint end,
                      gboolean has_base)
{
  /* Loads go first, so that all of them are under way before any is waited for. */
  for (gint round = 0; round < 2; round++)
    for (guint i = 0; i < self->terms->len; i++)
      {
        const Term *term = get_term (self, i);

        if (term->kind == UNUSED_NUMBER || term->kind == STORE || (term->n_operands > 0) != round)
          continue;
        for (gint copy = first; copy < end; copy++)
          {
            g_string_append_printf (body, "%slet v_%d_%u = ", indent, copy, i);
            write_value (body, term, i, copy, has_base);
            g_string_append_c (body, '\n');
          }
      }
}

typedef struct
{
  const GtSweep *sweep;
  gint n_copies;
} Map;

static void
write_store (GString *body, const Term *term, gint copy)
{
  g_string_append_printf (body, "if i_%d < n_items", copy);
  if (term->n_operands > 1)
    g_string_append_printf (body, " and v_%d_%u", copy, term->operands[2]);
  g_string_append_printf (body, ": array_%u[at_0_%d_%u", term->code, copy, term->code);
  if (term->n_operands > 1)
    g_string_append_printf (body, " + v_%d_%u", copy, term->operands[1]);
  g_string_append_printf (body, "] = v_%d_%u\n", copy, term->operands[0]);
}

/* Neighbours take neighbouring elements. Past the end they load the last again, and need no branch. */
static void
write_map (GString *body, gconstpointer data)
{
  const Map *self = data;

  for (gint copy = 0; copy < self->n_copies; copy++)
    g_string_append_printf (
        body, "let i_%d = group_id(0) * %d + %d + local_id(0)\n@0 %d minimum(i_%d, n_items - 1)\n",
        copy, self->n_copies * GT_GROUP_SIZE, copy * GT_GROUP_SIZE, copy, copy);
  gt_sweep_write_terms (self->sweep, body, "", 0, self->n_copies, FALSE);
  for (guint i = 0; i < self->sweep->terms->len; i++)
    for (gint copy = 0; copy < self->n_copies && get_term (self->sweep, i)->kind == STORE; copy++)
      write_store (body, get_term (self->sweep, i), copy);
}

gboolean
gt_sweep_run (GtCall *call, GtSweep *self)
{
  GtOperands operands = gt_sweep_operands (self);
  gint64 weights[GT_MAX_RANK];
  g_auto (GtLaunch) launch;
  Map map = { self, 1 };
  GtSpace space;

  gt_launch_init (&launch, self->gpu, gt_operands_are_wide (operands));
  gt_weigh_axes (operands, operands.n_arrays - self->n_stores, operands.n_arrays, weights);
  gt_space_init (&space, operands, GT_EVERY_AXIS, weights);
  if (space.size == 0)
    return !call->failed;

  map.n_copies = gt_sweep_count_copies (self, space.size);
  gt_key_append_number (&launch.key, map.n_copies);
  gt_sweep_add_to_launch (self, &launch);
  gt_launch_add_space (&launch, &space);
  gt_launch_add_index (&launch, "n_items", space.size);
  return gt_launch_run (call, &launch,
                        gt_divide_up (space.size, (gint64) map.n_copies * GT_GROUP_SIZE), write_map,
                        &map);
}
