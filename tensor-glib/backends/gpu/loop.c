#include "backends/gpu/loop.h"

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
gt_gpu_loop_init (GtGpuLoop *self, GtGpu *gpu, const gint64 *shape, gint rank)
{
  *self = (GtGpuLoop){ gpu,
                       rank,
                       shape,
                       g_array_sized_new (FALSE, FALSE, sizeof (Term), 8),
                       g_array_sized_new (FALSE, TRUE, sizeof (GtElement), 8),
                       g_array_sized_new (FALSE, FALSE, sizeof (guint), 4),
                       g_array_sized_new (FALSE, FALSE, sizeof (GtArray), 4),
                       0 };
}

void
gt_gpu_loop_clear (GtGpuLoop *self)
{
  g_array_unref (self->arrays);
  g_array_unref (self->outputs);
  g_array_unref (self->numbers);
  g_array_unref (self->terms);
}

static Term *
get_term (const GtGpuLoop *self, guint term)
{
  return &g_array_index (self->terms, Term, term);
}

GtType
gt_gpu_loop_get_type (const GtGpuLoop *self, guint term)
{
  return get_term (self, term)->type;
}

gboolean
gt_gpu_loop_is_widened (const GtGpuLoop *self, guint term)
{
  return get_term (self, term)->kind == CAST && get_term (self, term)->type == GT_F64;
}

const GtElement *
gt_gpu_loop_get_number (const GtGpuLoop *self, guint term)
{
  return get_term (self, term)->kind <= NUMBER ? &g_array_index (self->numbers, GtElement, term)
                                               : NULL;
}

/* A number becomes an argument of the kernel only once something reads it there. */
static void
use (GtGpuLoop *self, guint term)
{
  get_term (self, term)->kind = MAX (get_term (self, term)->kind, NUMBER);
}

static guint
add_term (GtGpuLoop *self, Term term)
{
  for (guint i = 0; i < term.n_operands; i++)
    use (self, term.operands[i]);
  g_array_append_val (self->terms, term);
  return self->terms->len - 1;
}

static guint
add_array (GtGpuLoop *self, const GtArray *array)
{
  return g_array_append_vals (self->arrays, array, 1)->len - 1;
}

guint
gt_gpu_loop_number (GtGpuLoop *self, GtType type, gconstpointer element)
{
  guint term = add_term (self, (Term){ UNUSED_NUMBER, .type = type });

  g_array_set_size (self->numbers, term + 1);
  memcpy (&g_array_index (self->numbers, GtElement, term), element, gt_type_size (type));
  return term;
}

guint
gt_gpu_loop_load (GtGpuLoop *self, const GtArray *array)
{
  if (array->storage->device == NULL)
    return gt_gpu_loop_number (self, array->type, gt_array_data (array));
  return add_term (self, (Term){ LOAD, add_array (self, array), .type = array->type });
}

guint
gt_gpu_loop_load_displaced (GtGpuLoop *self, const GtArray *array, guint bytes)
{
  return add_term (self, (Term){ LOAD, add_array (self, array), array->type, 1, { bytes } });
}

guint
gt_gpu_loop_position (GtGpuLoop *self, const gint64 *weights)
{
  GtArray counted = { NULL, 0, GT_U8, self->rank, self->shape, weights };

  return add_term (self, (Term){ POSITION, add_array (self, &counted), .type = GT_I64 });
}

guint
gt_gpu_loop_cast (GtGpuLoop *self, guint term, GtType type)
{
  const GtElement *number = gt_gpu_loop_get_number (self, term);
  GTensorScalar value;
  GtElement result;

  if (gt_gpu_loop_get_type (self, term) == type)
    return term;
  if (number == NULL)
    return add_term (self, (Term){ CAST, 0, type, 1, { term } });

  value = gt_scalar_load (gt_gpu_loop_get_type (self, term), number);
  gt_scalar_store (&value, type, &result);
  return gt_gpu_loop_number (self, type, &result);
}

static guint
fold (GtGpuLoop *self, const Term *term)
{
  GtSignature signature = { .result = term->type };
  const GtElement *elements[GT_MAX_ARITY] = { NULL };
  GtElement result;

  for (guint i = 0; i < term->n_operands; i++)
    {
      signature.operands[i] = gt_gpu_loop_get_type (self, term->operands[i]);
      elements[i] = gt_gpu_loop_get_number (self, term->operands[i]);
    }
  result = gt_apply_to_elements (term->code, &signature, elements);
  return gt_gpu_loop_number (self, term->type, &result);
}

guint
gt_gpu_loop_apply (GtGpuLoop *self, GtOp op, GtType type, const guint *operands)
{
  Term term = { APPLY, op, type, gt_operations[op].arity, { 0 } };
  gboolean is_known = TRUE;

  for (guint i = 0; i < term.n_operands; i++)
    {
      term.operands[i] = operands[i];
      is_known &= gt_gpu_loop_get_number (self, operands[i]) != NULL;
    }
  return is_known ? fold (self, &term) : add_term (self, term);
}

void
gt_gpu_loop_add_output (GtGpuLoop *self, guint term)
{
  use (self, term);
  g_array_append_val (self->outputs, term);
}

void
gt_gpu_loop_add_target (GtGpuLoop *self, const GtArray *array)
{
  add_array (self, array);
  self->n_targets++;
}

void
gt_gpu_loop_store (GtGpuLoop *self, const GtArray *array, guint term)
{
  gt_gpu_loop_add_output (self, gt_gpu_loop_cast (self, term, array->type));
  gt_gpu_loop_add_target (self, array);
}

gint
gt_gpu_loop_count_copies (const GtGpuLoop *self, gint64 size)
{
  GtOperands operands = gt_gpu_loop_operands (self);
  gint64 widest = 1;

  if (size < GT_LARGE_SIZE || self->terms->len > MAX_COPIED_TERMS)
    return 1;
  for (guint i = 0; i < operands.n_arrays; i++)
    widest = MAX (widest, gt_type_size (operands.arrays[i].type));
  return widest < 4 ? 8 : 4;
}

static GtSymbol *
find_member (GtLowering *lowering, const gchar *group, guint index)
{
  return gt_lowering_find (lowering, group, GT_NO_PLACE)->members->pdata[index];
}

/* @values has those of the terms before. */
static GtTerm
lower_term (GtLowering *lowering, const Term *term, const GtTerm *values, GtSymbol *position)
{
  GtChecker *checker = &lowering->checker;
  GtTerm operands[GT_MAX_ARITY] = { 0 };
  GtSymbol *array;
  GtTerm offset;

  for (guint i = 0; i < term->n_operands; i++)
    operands[i] = values[term->operands[i]];
  if (term->kind == APPLY)
    return gt_term_apply (checker, term->code, operands);
  if (term->kind == CAST)
    return gt_term_cast (checker, operands[0], term->type);

  array = gt_lowering_new_value (lowering, gt_term_literal (checker, GT_INT64 (term->code)));
  offset = gt_lowering_get (lowering, gt_lowering_call (lowering, "input_offset",
                                                        (GtSymbol *[]){ array, position, NULL },
                                                        GT_NO_PLACE));
  offset = gt_lowering_index (lowering, offset, GT_NO_PLACE);
  if (term->n_operands > 0)
    offset = GT_TERM (checker, add, offset, operands[0]);
  return term->kind == POSITION
             ? offset
             : gt_lowering_load (lowering, find_member (lowering, "input", term->code)->position,
                                 offset, GT_NO_PLACE);
}

static GtSymbol *
evaluate (GtLowering *lowering, GtSymbol *const *arguments, gconstpointer data)
{
  const GtGpuLoop *self = data;
  GtTerm *values = g_new0 (GtTerm, self->terms->len);
  GtSymbol *outputs = gt_lowering_new_group (lowering);

  for (guint i = 0; i < self->terms->len; i++)
    {
      const Term *term = get_term (self, i);

      if (term->kind == NUMBER)
        values[i] = gt_lowering_get (lowering, find_member (lowering, "number", i));
      else if (term->kind != UNUSED_NUMBER)
        values[i] = lower_term (lowering, term, values, arguments[0]);
      gt_lowering_locate (lowering, values[i]);
    }
  for (guint i = 0; i < self->outputs->len; i++)
    g_ptr_array_add (
        outputs->members,
        gt_lowering_new_value (lowering, values[g_array_index (self->outputs, guint, i)]));
  g_free (values);
  return outputs;
}

void
gt_gpu_loop_add_to_launch (const GtGpuLoop *self, GtLaunch *launch)
{
  const GtArray *arrays = gt_gpu_loop_operands (self).arrays;
  guint first_target = self->arrays->len - self->n_targets;

  launch->evaluate.call = evaluate;
  launch->evaluate.data = self;
  gt_key_append (&launch->key, (guint[]){ self->terms->len, self->outputs->len },
                 2 * sizeof (guint));
  gt_key_append (&launch->key, self->terms->data, self->terms->len * sizeof (Term));
  gt_key_append (&launch->key, self->outputs->data, self->outputs->len * sizeof (guint));
  for (guint i = 0; i < self->terms->len; i++)
    {
      const Term *term = get_term (self, i);

      if (term->kind == NUMBER)
        gt_launch_add_element (launch, GT_NUMBERED ("number", (gint) i), term->type,
                               *gt_gpu_loop_get_number (self, i));
      else if (term->kind == LOAD)
        gt_launch_add_input (launch, GT_NUMBERED ("input", (gint) term->code), &arrays[term->code]);
    }
  gt_launch_add_literal (launch, "first_target", GT_INT64 (first_target));
  for (guint i = 0; i < self->n_targets; i++)
    gt_launch_add_output (launch, GT_NUMBERED ("target", (gint) i), &arrays[first_target + i]);
}

gboolean
gt_gpu_loop_run (GtCall *call, GtGpuLoop *self)
{
  GtOperands operands = gt_gpu_loop_operands (self);
  gint64 weights[GT_MAX_RANK];
  g_auto (GtLaunch) launch;
  gint64 n_copies;
  GtSpace space;

  gt_launch_init (&launch, self->gpu, gt_operands_are_wide (operands));
  gt_weigh_axes (operands, operands.n_arrays - self->n_targets, operands.n_arrays, weights);
  gt_space_init (&space, operands, GT_EVERY_AXIS, weights);
  if (space.size == 0)
    return !call->failed;

  n_copies = gt_gpu_loop_count_copies (self, space.size);
  gt_gpu_loop_add_to_launch (self, &launch);
  gt_launch_add_space (&launch, &space);
  gt_launch_add_literal (&launch, "n_copies", GT_INT64 (n_copies));
  gt_launch_add_index (&launch, "n_items", space.size);
  return gt_launch_run (call, &launch, gt_divide_up (space.size, n_copies * GT_GROUP_SIZE),
                        gt_map_kernel);
}
