/* The reference interpreter. It computes a typed graph one whole value at a time, with the CPU's eager
 * kernels, and tests compare the fused loops with it. */

#include "ir/interpret.h"

#include "core/device.h"

GtElement
gt_apply_to_elements (GtOp op, const GtSignature *signature, const GtElement *const *operands)
{
  GtStorage storages[GT_MAX_ARITY];
  GtArray arrays[GT_MAX_ARITY];
  GtElement result = { .complex128 = 0 };
  GtStorage storage = { .data = (gchar *) &result };

  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      storages[i] = (GtStorage){ .data = (gchar *) operands[i] };
      arrays[i] = (GtArray){ .storage = &storages[i], .type = signature->operands[i] };
    }
  gt_run_map (GT_CALL ("", NULL), &gt_cpu_backend, (GtMapParameters){ op, signature },
              &(GtArray){ .storage = &storage, .type = signature->result }, arrays);
  return result;
}

typedef struct
{
  /* NULL for inputs and constants, and after the last use. */
  GtStorage *storage;
  guint n_uses_left;
} Result;

typedef struct
{
  GtCall *call;
  const GtArray *inputs;
  Result *results;
} Interpreter;

/* What an array points to. */
typedef struct
{
  GtStorage storage;
  gint64 strides[GT_MAX_RANK];
} Room;

static GtArray
array_of (const Interpreter *self, const GtValue *value, Room *room)
{
  room->storage = (GtStorage){ .data = (gchar *) &value->constant };
  if (value->kind == GT_VALUE_INPUT)
    return self->inputs[value->code];
  return gt_packed_array (value->kind == GT_VALUE_CONSTANT ? &room->storage
                                                           : self->results[value->index].storage,
                          value->type, value->shape, room->strides);
}

static void
compute (const Interpreter *self, const GtValue *value)
{
  Room rooms[GT_MAX_ARITY + 1];
  GtArray operands[GT_MAX_ARITY];
  GtArray out = array_of (self, value, &rooms[GT_MAX_ARITY]);
  GtSignature signature = gt_value_signature (value);
  gint64 strides[GT_MAX_RANK];

  g_assert (value->operands[0] != NULL);
  for (gint i = 0; value->operands[i] != NULL; i++)
    operands[i] = array_of (self, value->operands[i], &rooms[i]);

  if (value->kind == GT_VALUE_APPLY)
    gt_run_map (self->call, &gt_cpu_backend, (GtMapParameters){ value->code, &signature }, &out,
                operands);
  else if (value->kind == GT_VALUE_REDUCE)
    gt_run_primitive (self->call, &gt_cpu_backend,
                      &(GtJob){ "reduce",
                                (GtArray[]){ gt_expand_array (&out, value->dropped,
                                                              value->operands[0]->shape, strides) },
                                operands,
                                &(GtReduceParameters){ value->code, signature.operands[0],
                                                       value->axes, value->constant.real } });
  else
    gt_run_copy (self->call, &gt_cpu_backend, &out,
                 (GtArray[]){ gt_expand_array (operands, value->axes, value->shape, strides) });
}

static void
run_step (const Interpreter *self, const GtValue *value)
{
  Result *result = &self->results[value->index];

  result->storage =
      gt_cpu_backend.allocate (self->call, gtensor_device_get_cpu (),
                               value->shape->size * gt_type_size (value->type), FALSE);
  if (result->storage == NULL)
    return;
  compute (self, value);
  for (GtValue *const *operand = value->operands; *operand != NULL; operand++)
    if (--self->results[(*operand)->index].n_uses_left == 0)
      g_clear_pointer (&self->results[(*operand)->index].storage, gt_storage_unref);
}

gboolean
gt_interpret (GtCall *call,
              const GtTypedGraph *typed,
              const GtArray *inputs,
              const GtArray *outputs)
{
  guint n_values = typed->values->len;
  Interpreter self = { call, inputs, g_new0 (Result, n_values) };
  Room room;

  for (guint i = 0; i < typed->outputs->len; i++)
    self.results[gt_typed_graph_output (typed, i)->value->index].n_uses_left++;
  for (guint index = 0; index < n_values; index++)
    for (GtValue *const *operand = gt_typed_graph_value (typed, index)->operands; *operand != NULL;
         operand++)
      self.results[(*operand)->index].n_uses_left++;

  for (guint index = 0; index < n_values && gt_check_not_cancelled (call); index++)
    if (gt_typed_graph_value (typed, index)->operands[0] != NULL)
      run_step (&self, gt_typed_graph_value (typed, index));
  for (guint i = 0; i < typed->outputs->len && !call->failed; i++)
    gt_run_copy (call, &gt_cpu_backend, &outputs[i],
                 (GtArray[]){ array_of (&self, gt_typed_graph_output (typed, i)->value, &room) });

  for (guint index = 0; index < n_values; index++)
    g_clear_pointer (&self.results[index].storage, gt_storage_unref);
  g_free (self.results);
  return !call->failed;
}
