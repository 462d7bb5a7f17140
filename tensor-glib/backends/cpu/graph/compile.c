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
  /* Whether its slot mustn't be freed: it is an output, a read that stays, or was freed already. */
  gboolean is_held;
  /* For a read that has yet to be emitted, its array. Otherwise 0, which is always a write. */
  guint array;
  /* The operand by which the fused run in hand names it: its register, or a GT_LOCAL. */
  gint operand;
} Usage;

typedef struct
{
  GtBytecode code;
  const GtPass *pass;
  Usage *usages;
  const GtPlannedStep *steps;
  guint *free_slots;
  guint n_free_slots;
  gint n_locals;
} Compiler;

static void
assign_slot (Compiler *self, guint step, gboolean is_private)
{
  self->code.registers[step].slot = is_private || self->n_free_slots == 0
                                        ? self->code.n_slots++
                                        : self->free_slots[--self->n_free_slots];
  self->code.has_intermediates |=
      self->code.registers[step].is_computed && !self->usages[step].is_held;
}

/* Frees the slots of the operands that no step after @user needs. */
static void
free_operands (Compiler *self, guint user)
{
  const GtPlannedStep *step = &self->steps[user];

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
  const GtPlannedStep *step = &self->steps[index];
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

static gboolean
is_truth (const Compiler *self, guint step)
{
  return self->code.registers[step].type == GT_BOOL;
}

static guint
count_uses (const Compiler *self, guint step, const guint *users, guint n_users)
{
  guint count = 0;

  for (guint user = 0; user < n_users; user++)
    for (gint i = 0; i < self->steps[users[user]].n_operands; i++)
      count += self->steps[users[user]].operands[i] == step;
  return count;
}

static void
emit_local_store (Compiler *self, guint step)
{
  self->usages[step].operand = GT_LOCAL (self->n_locals++);
  emit_vector (self, GT_VECTOR_STORE, FALSE, self->usages[step].operand);
}

/* A truth value is a byte in memory and a mask inside a run. So those that the run needs from before
 * it are first converted, into locals. */
static void
emit_mask_loads (Compiler *self, const guint *steps, guint n_steps)
{
  for (const guint *user = steps; user < steps + n_steps; user++)
    for (gint i = 0; i < self->steps[*user].n_operands; i++)
      {
        guint operand = self->steps[*user].operands[i];
        gboolean is_from_run = operand >= steps[0] && self->steps[operand].n_operands > 0;

        if (!is_truth (self, operand) || is_from_run || self->usages[operand].operand < 0)
          continue;
        emit_vector (self, GT_VECTOR_LOAD_BOOL, FALSE, (gint) operand);
        emit_local_store (self, operand);
      }
}

/* A step's result stays in the accumulator if only the next step needs it. Otherwise it is stored: in
 * a slot if it outlives the run, and else in a local. A truth value may need both. */
static void
emit_stores (Compiler *self, const guint *steps, guint n_steps, gboolean is_passed_on)
{
  const guint step = steps[0];
  const GtType type = self->code.registers[step].type;
  gboolean is_in_slot = self->usages[step].is_held || gt_type_is (type, GT_HALF)
                        || self->code.registers[step].last_use > steps[n_steps - 1];

  if (is_in_slot)
    {
      assign_slot (self, step, FALSE);
      emit_vector (self,
                   type == GT_BOOL              ? GT_VECTOR_STORE_BOOL
                   : gt_type_is (type, GT_HALF) ? self->steps[step].op
                                                : GT_VECTOR_STORE,
                   FALSE, (gint) step);
    }
  if ((!is_in_slot || type == GT_BOOL)
      && count_uses (self, step, steps + 1, n_steps - 1) > (is_passed_on ? 1 : 0))
    emit_local_store (self, step);
}

static void
emit_fused_run (Compiler *self, const guint *steps, guint n_steps)
{
  guint first = self->code.n_vector_instructions;
  GtType type = self->steps[steps[0]].run_type;
  GtFusedStep fused = gt_fuse_step (self->steps, steps[0], GT_NO_STEP);

  self->n_locals = 0;
  emit_mask_loads (self, steps, n_steps);
  for (guint i = 0; i < n_steps; i++)
    {
      if (fused.first != GT_NO_STEP && (i == 0 || fused.first != steps[i - 1]))
        emit_vector (self, GT_VECTOR_LOAD, FALSE, self->usages[fused.first].operand);
      for (const GtVectorInstruction *each = fused.code; each < fused.code + fused.length; each++)
        emit_vector (self, each->op, each->is_reversed,
                     each->operand >= 0 ? self->usages[each->operand].operand : GT_LOCAL (0));
      if (i + 1 < n_steps)
        fused = gt_fuse_step (self->steps, steps[i + 1], steps[i]);
      emit_stores (self, steps + i, n_steps - i, fused.first == steps[i]);
    }
  /* Locals end with their run. */
  for (const guint *user = steps; user < steps + n_steps; user++)
    for (gint i = 0; i < self->steps[*user].n_operands; i++)
      self->usages[self->steps[*user].operands[i]].operand = (gint) self->steps[*user].operands[i];
  emit (self, (GtInstruction){ GT_BYTECODE_FUSED_RUN, .index = first,
                               .count = (gint) (self->code.n_vector_instructions - first),
                               .fused_run = gt_cpu_kernels ()->elementwise.fused_runs[type] });
}

/* A lone step that converts between types is faster as a CALL of its own kernel. */
static gboolean
is_worth_a_run (const Compiler *self, const guint *steps, guint n_steps)
{
  const GtPlannedStep *step = &self->steps[steps[0]];

  return n_steps > 1
         || (step->value->type == step->run_type
             && self->steps[step->operands[0]].value->type == step->run_type);
}

/* @steps are a fused run, one step of any kind, or none. */
static void
emit_steps (Compiler *self, const guint *steps, guint n_steps)
{
  if (n_steps == 0)
    return;
  for (guint i = 0; i < n_steps; i++)
    for (gint operand = 0; operand < self->steps[steps[i]].n_operands; operand++)
      ensure_read (self, self->steps[steps[i]].operands[operand]);
  if (is_worth_a_run (self, steps, n_steps))
    emit_fused_run (self, steps, n_steps);
  else
    emit_call (self, steps[0]);
  for (guint i = 0; i < n_steps; i++)
    free_operands (self, steps[i]);
}

/* How much of GT_MAX_FUSED_OPS a step may take: one, and one more for each mask that it may load. */
static guint
count_ops (const Compiler *self, guint index)
{
  guint count = 1;

  for (gint i = 0; i < self->steps[index].n_operands; i++)
    count += is_truth (self, self->steps[index].operands[i]);
  return count;
}

static void
emit_all_steps (Compiler *self)
{
  guint run[GT_MAX_FUSED_OPS];
  guint length = 0;
  guint n_ops = 0;

  for (guint index = 0; index < self->code.n_registers; index++)
    {
      GtType type = self->steps[index].run_type;

      if (self->steps[index].n_operands == 0)
        continue;
      if (n_ops + count_ops (self, index) > GT_MAX_FUSED_OPS
          || (length > 0 && (type == GT_NOT_FUSED || type != self->steps[run[0]].run_type)))
        {
          emit_steps (self, run, length);
          length = n_ops = 0;
        }
      run[length++] = index;
      n_ops += count_ops (self, index);
    }
  emit_steps (self, run, length);
}

static void
describe_registers (Compiler *self)
{
  GtBytecode *code = &self->code;

  for (guint index = 0; index < code->n_registers; index++)
    {
      const GtPlannedStep *step = &self->steps[index];
      GtType type = step->value->type;

      code->registers[index] = (GtRegisterInfo){ type, GT_NO_SLOT, step->n_operands > 0,
                                                 .constant = &step->value->constant };
      code->widest = MAX (code->widest, gt_type_size (type));
      code->cost += step->n_operands == 0 ? 0 : gt_value_cost (step->value);
      self->usages[index].operand = (gint) index;
      for (gint i = 0; i < step->n_operands; i++)
        code->registers[step->operands[i]].last_use = index;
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
  g_autofree GtPlannedStep *steps = gt_plan_steps (pass);
  g_autofree guint *free_slots = g_new (guint, n_steps);
  Compiler self = { { .instructions = g_new (GtInstruction, n_steps),
                      .registers = g_new (GtRegisterInfo, n_steps),
                      .n_registers = n_steps,
                      .array_registers = g_new (guint, gt_pass_count_accesses (pass)),
                      .n_arrays = gt_pass_count_accesses (pass),
                      .n_writes = pass->writes->len,
                      .reads_stay = pass->reads->len <= MAX_STAYING_READS },
                    pass,
                    usages,
                    steps,
                    free_slots,
                    0,
                    0 };
  /* One to spare, so that the size is never 0. */
  gsize n_ops = 1;

  describe_registers (&self);
  for (guint index = 0; index < n_steps; index++)
    n_ops += steps[index].run_type != GT_NOT_FUSED ? count_ops (&self, index) : 0;
  self.code.vector_code = g_new (GtVectorInstruction, n_ops * GT_MAX_INSTRUCTIONS_PER_OP);
  emit_all_steps (&self);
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
