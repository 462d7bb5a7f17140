/* Compiles a pass of an expression to bytecode (elementwise/bytecode.h).
 *
 * Steps are taken in order. Neighbours that fusion.c gives the same type become one fused run, and
 * any other step becomes a CALL of the kernel that an eager operation would use. An array is read
 * just before its first use, and a slot is free again after its value's last use. */

#include "backends/cpu/graph/compile.h"

#include "backends/cpu/graph/fusion.h"

/* With more reads than this, giving each a slot of its own would crowd the cache. */
#define MAX_STAYING_READS 24

/* What the compiler knows of a step. */
typedef struct
{
  guint n_uses;
  /* Whether its slot mustn't be freed: it is an output, a read that stays, or was freed already. */
  gboolean is_held;
  /* For a read that has yet to be emitted, its array. Otherwise 0, which is always a write. */
  guint array;
  /* The operand by which vector instructions name it: its register, or a GT_LOCAL. */
  gint operand;
} Usage;

typedef struct
{
  GtBytecode code;
  const GtPass *pass;
  Usage *usages;
  GtType *fused_types;
  guint *free_slots;
  guint n_free_slots;
} Compiler;

static void
assign_slot (Compiler *self, guint step, gboolean is_private)
{
  self->code.registers[step].slot = is_private || self->n_free_slots == 0
                                        ? self->code.n_slots++
                                        : self->free_slots[--self->n_free_slots];
}

/* Frees the slots of the operands that no step after @user needs. */
static void
free_operands (Compiler *self, guint user)
{
  const GtStep *step = gt_pass_step (self->pass, user);

  for (gint i = 0; i < step->n_operands; i++)
    {
      const GtRegisterInfo *operand = &self->code.registers[step->operands[i]];
      Usage *usage = &self->usages[step->operands[i]];

      if (operand->last_use != user || operand->slot == GT_NO_SLOT || usage->is_held)
        continue;
      self->free_slots[self->n_free_slots++] = operand->slot;
      usage->is_held = TRUE;
    }
}

static void
emit (Compiler *self, GtInstruction instruction)
{
  self->code.instructions[self->code.n_instructions++] = instruction;
}

static void
emit_vector (Compiler *self, gint op, gboolean is_reversed, gint operand)
{
  self->code.vector_code[self->code.n_vector_instructions++] =
      (GtVectorInstruction){ op, is_reversed, operand };
}

static void
ensure_read (Compiler *self, guint step)
{
  Usage *usage = &self->usages[step];

  if (usage->array == 0)
    return;
  assign_slot (self, step, self->code.reads_stay);
  emit (self, (GtInstruction){ GT_BYTECODE_READ, step, .index = usage->array });
  usage->is_held |= self->code.reads_stay;
  usage->array = 0;
}

static void
emit_call (Compiler *self, guint index)
{
  const GtStep *step = gt_pass_step (self->pass, index);
  GtSignature signature = gt_value_signature (step->value);

  assign_slot (self, index, FALSE);
  emit (self,
        (GtInstruction){
            GT_BYTECODE_CALL, index, .count = step->n_operands,
            .operands = { step->operands[0], step->operands[1], step->operands[2] },
            .kernel = step->value->kind == GT_VALUE_CAST
                          ? gt_cpu_kernels ()->loop.cast[signature.operands[0]][step->value->type]
                          : gt_cpu_find_kernel (step->value->code, &signature) });
}

/* A step's result stays in the accumulator if only the next step needs it. Otherwise it is stored: in
 * a local if only this run needs it, and else in a slot. */
static void
emit_fused_run (Compiler *self, const guint *steps, guint n_steps)
{
  guint first = self->code.n_vector_instructions;
  GtFusedStep fused = gt_fuse_step (self->pass, steps[0], GT_NO_STEP);
  gint n_locals = 0;

  for (guint i = 0; i < n_steps; i++)
    {
      Usage *usage = &self->usages[steps[i]];

      if (fused.first != GT_NO_STEP && (i == 0 || fused.first != steps[i - 1]))
        emit_vector (self, GT_VECTOR_LOAD, FALSE, self->usages[fused.first].operand);
      for (const GtVectorInstruction *each = fused.code; each < fused.code + fused.length; each++)
        emit_vector (self, each->op, each->is_reversed,
                     each->operand >= 0 ? self->usages[each->operand].operand : GT_LOCAL (0));
      if (i + 1 < n_steps)
        fused = gt_fuse_step (self->pass, steps[i + 1], steps[i]);
      if (!usage->is_held && usage->n_uses == 1 && fused.first == steps[i])
        continue;
      if (!usage->is_held && self->code.registers[steps[i]].last_use <= steps[n_steps - 1])
        usage->operand = GT_LOCAL (n_locals++);
      else
        assign_slot (self, steps[i], FALSE);
      emit_vector (self, GT_VECTOR_STORE, FALSE, usage->operand);
    }
  emit (self,
        (GtInstruction){
            GT_BYTECODE_FUSED_RUN, .index = first,
            .count = (gint) (self->code.n_vector_instructions - first),
            .fused_run = gt_cpu_kernels ()->elementwise.fused_runs[self->fused_types[steps[0]]] });
}

/* @steps are a fused run, one step of any kind, or none. */
static void
emit_steps (Compiler *self, const guint *steps, guint n_steps)
{
  for (guint i = 0; i < n_steps; i++)
    for (gint operand = 0; operand < gt_pass_step (self->pass, steps[i])->n_operands; operand++)
      ensure_read (self, gt_pass_step (self->pass, steps[i])->operands[operand]);
  if (n_steps > 0 && self->fused_types[steps[0]] == GT_NOT_FUSED)
    emit_call (self, steps[0]);
  else if (n_steps > 0)
    emit_fused_run (self, steps, n_steps);
  for (guint i = 0; i < n_steps; i++)
    free_operands (self, steps[i]);
}

static void
describe_registers (Compiler *self)
{
  GtBytecode *code = &self->code;

  for (guint index = 0; index < code->n_registers; index++)
    {
      const GtStep *step = gt_pass_step (self->pass, index);
      GtType type =
          self->fused_types[index] != GT_NOT_FUSED ? self->fused_types[index] : step->value->type;

      code->registers[index] = (GtRegisterInfo){ type, GT_NO_SLOT, step->n_operands > 0,
                                                 .constant = &step->value->constant };
      code->widest = MAX (code->widest, gt_type_size (type));
      code->cost += step->is_read ? 0 : gt_value_cost (step->value);
      self->usages[index].operand = (gint) index;
      for (gint i = 0; i < step->n_operands; i++)
        {
          self->usages[step->operands[i]].n_uses++;
          code->registers[step->operands[i]].last_use = index;
        }
    }
  for (guint i = 0; i < code->n_arrays; i++)
    {
      guint step = code->array_registers[i] = gt_pass_access (self->pass, i)->step;

      if (i < code->n_writes)
        self->usages[step].is_held = TRUE;
      else
        self->usages[step].array = i;
    }
}

GtBytecode
gt_compile_pass (const GtPass *pass)
{
  const guint n_steps = pass->steps->len;
  g_autofree Usage *usages = g_new0 (Usage, n_steps);
  g_autofree GtType *types = gt_find_fused_types (pass);
  g_autofree guint *free_slots = g_new (guint, n_steps);
  Compiler self = { { .instructions = g_new (GtInstruction, n_steps),
                      .vector_code =
                          g_new (GtVectorInstruction, (gsize) n_steps * GT_MAX_INSTRUCTIONS_PER_OP),
                      .registers = g_new (GtRegisterInfo, n_steps),
                      .n_registers = n_steps,
                      .array_registers = g_new (guint, gt_pass_count_accesses (pass)),
                      .n_arrays = gt_pass_count_accesses (pass),
                      .n_writes = pass->writes->len,
                      .reads_stay = pass->reads->len <= MAX_STAYING_READS },
                    pass,
                    usages,
                    types,
                    free_slots,
                    0 };
  guint run[GT_MAX_FUSED_OPS];
  guint length = 0;

  describe_registers (&self);
  for (guint index = 0; index < n_steps; index++)
    {
      if (gt_pass_step (pass, index)->n_operands == 0)
        continue;
      if (length == GT_MAX_FUSED_OPS
          || (length > 0 && (types[index] == GT_NOT_FUSED || types[index] != types[run[0]])))
        {
          emit_steps (&self, run, length);
          length = 0;
        }
      run[length++] = index;
    }
  emit_steps (&self, run, length);
  /* An output may be just a copy of an input. */
  for (guint i = 0; i < pass->writes->len; i++)
    ensure_read (&self, gt_pass_access (pass, i)->step);
  return self.code;
}

void
gt_bytecode_clear (GtBytecode *self)
{
  g_free (self->instructions);
  g_free (self->vector_code);
  g_free (self->registers);
  g_free (self->array_registers);
}
