/* Eager elementwise operations and copies. Each chooses a kernel. On a few elements that is called
 * directly, and on anything else the executor runs it as a bytecode of one CALL. */

#include "backends/cpu/backend.h"
#include "backends/cpu/elementwise/executor.h"
#include "backends/cpu/loop/planner.h"

/* No kernel is worth sharing between threads for this many elements. */
#define SMALL_LENGTH 2048

/* Fewer elements than this fit any last level of cache. */
#define MIN_STREAMED_LENGTH 65536

/* A kernel and its arrays, of which the first is the output. */
typedef struct
{
  GtKernel kernel;
  gint64 cost;
  guint n_arrays;
  const GtArray *arrays;
  /* The type that the kernel gives, and those that it takes. */
  GtType types[GT_MAX_OPERANDS];
} Operation;

/* The number of elements, or 0 unless they are row-major. */
GT_INLINE gint64
count_packed (const GtArray *array)
{
  gint64 count = 1;

  for (gint axis = array->rank - 1; axis >= 0; count *= array->shape[axis--])
    if (array->shape[axis] != 1 && array->strides[axis] != count * gt_type_size (array->type))
      return 0;
  return count;
}

/* Gives the elements of @input, broadcast to the shape of @output and packed as @type. Gives
 * NULL unless they are one grid that fits a stage. The second of @buffers is the stage's spare. */
static const void *
stage_input (const GtArray *input,
             const GtArray *output,
             GtType type,
             gchar (*buffers)[GT_STAGE_SIZE])
{
  gint64 size = count_packed (output);
  gint64 n_columns = output->rank > 0 ? output->shape[output->rank - 1] : 1;
  GtStage stage;

  if (input->rank > 2 || (input->rank == 2 && output->rank > 2) || (n_columns == 1 && size > 1)
      || size * MAX (gt_type_size (type), gt_type_size (input->type)) > GT_STAGE_SIZE)
    return NULL;
  stage = gt_stage_for (input, type);
  stage.buffer = buffers[0];
  stage.spare = buffers[1];
  return gt_stage_load (&stage,
                        &(GtGrid){ gt_array_data (input), gt_array_broadcast_stride (input, 2, 0),
                                   gt_array_broadcast_stride (input, 2, 1) },
                        size / n_columns, n_columns);
}

GT_INLINE gboolean
is_aligned_as (const GtArray *array, GtType type)
{
  return array->type == type && (gt_array_address (array) & (gt_type_size (type) - 1)) == 0;
}

/* Planning a loop takes longer than adding a few thousand packed elements does, or than packing a
 * few hundred. Inputs are packed into @buffers, one each and a spare, unless that is NULL. */
GT_INLINE gboolean
try_direct_call (const Operation *self, gchar (*buffers)[GT_STAGE_SIZE])
{
  gint64 size = count_packed (self->arrays);
  const void *inputs[GT_MAX_ARITY] = { NULL };
  guint repeated = 0;

  if (size == 0 || size > SMALL_LENGTH || !is_aligned_as (self->arrays, self->types[0]))
    return FALSE;
  for (guint i = 1; i < self->n_arrays; i++)
    {
      const GtArray *array = &self->arrays[i];
      gboolean is_single = array->rank == 0 && self->n_arrays == 3 && repeated == 0;

      if (is_single)
        repeated = GT_REPEATED (i - 1);
      if (G_LIKELY (is_aligned_as (array, self->types[i])
                    && (is_single || count_packed (array) == size)))
        inputs[i - 1] = gt_array_data (array);
      else if (buffers == NULL
               || (inputs[i - 1] = stage_input (array, is_single ? array : self->arrays,
                                                self->types[i], &buffers[i - 1]))
                      == NULL)
        return FALSE;
    }
  self->kernel (gt_array_data (self->arrays), inputs, repeated, size);
  return TRUE;
}

/* This is apart, so that its large frame doesn't slow the other paths. */
G_NO_INLINE static gboolean
try_staged_call (const Operation *self)
{
  _Alignas(GT_CACHE_LINE) gchar buffers[GT_MAX_OPERANDS][GT_STAGE_SIZE];

  return try_direct_call (self, buffers);
}

/* An output that is also an input is in the cache by the time that it is written. */
static gboolean
should_stream (const Operation *self)
{
  gint64 size = 0;

  for (guint i = 0; i < self->n_arrays; i++)
    {
      if (i > 0 && gt_array_data (&self->arrays[i]) == gt_array_data (self->arrays))
        return FALSE;
      size +=
          MIN (gt_array_size (&self->arrays[i]), G_MAXINT) * gt_type_size (self->arrays[i].type);
    }
  return gt_should_stream (size);
}

/* Array i has register i and slot i. Inputs are converted as they are read. A result of another type
 * than the output's goes to one more register, from which a second CALL casts it. */
static gboolean
execute (GtCall *call, const Operation *self)
{
  static guint array_registers[] = { 0, 1, 2, 3 };
  const GtType stored = self->arrays->type;
  const guint n_arrays = self->n_arrays;
  const guint result = self->types[0] == stored ? 0 : n_arrays;
  GtInstruction instructions[GT_MAX_OPERANDS + 1];
  GtRegisterInfo registers[GT_MAX_OPERANDS + 1];
  GtArrayUse uses[GT_MAX_OPERANDS];
  GtBytecode bytecode = { .instructions = instructions,
                          .registers = registers,
                          .array_registers = array_registers,
                          .n_arrays = n_arrays,
                          .n_writes = 1,
                          .reads_stay = TRUE,
                          .cost = self->cost };

  for (guint i = 0; i < n_arrays; i++)
    {
      GtType type = i == 0 ? stored : self->types[i];

      registers[i] = (GtRegisterInfo){ type, i, .is_computed = i == 0 };
      uses[i] = (GtArrayUse){ .stage = gt_stage_for (&self->arrays[i], type) };
      bytecode.widest = MAX (bytecode.widest, gt_type_size (self->arrays[i].type));
      bytecode.widest = MAX (bytecode.widest, gt_type_size (self->types[i]));
      if (i > 0)
        instructions[bytecode.n_instructions++] =
            (GtInstruction){ GT_BYTECODE_READ, i, .index = i };
    }
  bytecode.is_copy = self->kernel == gt_cpu_kernels ()->loop.cast[stored][stored];
  uses[0].streams = gt_array_size (self->arrays) >= MIN_STREAMED_LENGTH && should_stream (self);
  instructions[bytecode.n_instructions++] =
      (GtInstruction){ GT_BYTECODE_CALL, result, .count = (gint) n_arrays - 1,
                       .operands = { 1, 2, 3 }, .kernel = self->kernel };
  if (result != 0)
    {
      registers[result] = (GtRegisterInfo){ self->types[0], result, .is_computed = TRUE };
      instructions[bytecode.n_instructions++] =
          (GtInstruction){ GT_BYTECODE_CALL, .count = 1, .operands = { result },
                           .kernel = gt_cpu_kernels ()->loop.cast[self->types[0]][stored] };
      bytecode.cost++;
    }
  bytecode.n_registers = bytecode.n_slots = n_arrays + (result != 0);
  return gt_execute (call, &(GtExecution){ &bytecode, self->arrays, uses, FALSE });
}

static gboolean
run (GtCall *call, const Operation *self)
{
  return try_direct_call (self, NULL) || try_staged_call (self) || execute (call, self);
}

gboolean
gt_cpu_copy (GtCall *call, const GtJob *job)
{
  GtType from = job->inputs->type;
  GtType to = job->outputs->type;

  return run (call, &(Operation){ gt_cpu_kernels ()->loop.cast[from][to],
                                  1,
                                  2,
                                  (GtArray[]){ *job->outputs, *job->inputs },
                                  { to, from } });
}

/* Takes a kernel that reads halves as they are stored, if there is one. It serves tensors of one half
 * type, or one such tensor and a literal that the type can't hold, which comes as an f32. Operands of
 * other types go straight to f32, since the half type might round them. */
static gboolean
choose_half_kernel (Operation *self, GtOp op, const GtSignature *signature)
{
  const GtArray *inputs = &self->arrays[1];
  const guint arity = self->n_arrays - 1;
  GtType type = self->types[0] = self->arrays->type;
  GtHalfOperands form = GT_ONLY_HALVES;

  if (arity == 2 && inputs[0].type == GT_F32 && inputs[0].rank == 0 && inputs[1].type == type)
    form = GT_NUMBER_FIRST;
  else if (arity == 2 && inputs[1].type == GT_F32 && inputs[1].rank == 0 && inputs[0].type == type)
    form = GT_NUMBER_SECOND;
  else
    {
      type = inputs[arity - 1].type;
      self->types[0] = signature->result;
    }
  if (!gt_type_is (type, GT_HALF))
    return FALSE;
  for (guint i = 0; i < arity; i++)
    {
      if (form == GT_ONLY_HALVES && inputs[i].type != signature->operands[i])
        return FALSE;
      self->types[i + 1] = inputs[i].type;
    }
  self->kernel = gt_cpu_kernels ()->elementwise.halves[op][type - GT_F16][form];
  return self->kernel != NULL;
}

gboolean
gt_cpu_map (GtCall *call, const GtJob *job)
{
  const GtMapParameters *mapping = job->parameters;
  const GtSignature *signature = mapping->signature;
  const GtOpInfo *info = &gt_operations[mapping->op];
  GtArray arrays[GT_MAX_OPERANDS];
  Operation self = { NULL, info->cost, info->arity + 1, arrays, { 0 } };

  arrays[0] = *job->outputs;
  for (gint i = 0; i < info->arity; i++)
    arrays[i + 1] = job->inputs[i];
  if (choose_half_kernel (&self, mapping->op, signature))
    return run (call, &self);

  self.kernel = gt_cpu_find_kernel (mapping->op, signature);
  self.types[0] = signature->result;
  for (gint i = 0; i < info->arity; i++)
    self.types[i + 1] = signature->operands[i];
  /* Without a kernel of its own, a half type is computed in f32. */
  if (self.kernel == NULL)
    {
      for (guint i = 0; i < self.n_arrays; i++)
        self.types[i] = gt_type_arithmetic (self.types[i]);
      self.kernel =
          gt_cpu_kernels ()->elementwise.elementwise[mapping->op][self.types[info->arity]];
    }
  if (mapping->op == GT_OP_clip && arrays[2].rank == 0 && arrays[3].rank == 0
      && self.types[0] != GT_BOOL)
    self.kernel = gt_cpu_kernels ()->elementwise.clip_by_numbers[self.types[0]];
  return run (call, &self);
}

gboolean
gt_cpu_round_by_power (GtCall *call, const GtJob *job)
{
  const GtRoundParameters *rounding = job->parameters;
  const GtType type = rounding->type;

  return run (
      call,
      &(Operation){ gt_cpu_kernels ()->elementwise.round_by_power[rounding->has_fraction][type],
                    2,
                    4,
                    (GtArray[]){ *job->outputs, job->inputs[0], job->inputs[1], job->inputs[2] },
                    { type, type, type, type } });
}

gboolean
gt_cpu_replace_specials (GtCall *call, const GtJob *job)
{
  const GtType type = gt_type_arithmetic (job->outputs->type);

  return run (call, &(Operation){ gt_cpu_kernels ()->elementwise.replace_specials[type],
                                  1,
                                  4,
                                  (GtArray[]){ *job->outputs, job->inputs[0], job->inputs[1],
                                               job->inputs[2] },
                                  { type, type, type, type } });
}
