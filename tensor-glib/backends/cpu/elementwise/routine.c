#include "backends/cpu/elementwise/routine.h"

#include "backends/cpu/dispatch.h"
#include "backends/cpu/elementwise/links.h"

#define MAX_STAYING_READS 24
#define TO_THE_END G_MAXUINT

typedef struct
{
  guint n_uses;
  guint last_use;
  /* For a read that has yet to be made, its place among the accesses. */
  guint access;
  /* What a link calls it. */
  gint operand;
} Usage;

typedef struct
{
  GtRoutine *routine;
  const GtPass *pass;
  Usage *usages;
  GArray *free_slots;
  GtType *chain_types;
} Compiler;

static void
assign_slot (Compiler *self, guint step, gboolean is_private)
{
  GArray *free_slots = self->free_slots;

  if (is_private || free_slots->len == 0)
    {
      self->routine->slots[step] = self->routine->n_slots++;
      return;
    }
  self->routine->slots[step] = g_array_index (free_slots, guint, free_slots->len - 1);
  g_array_set_size (free_slots, free_slots->len - 1);
}

static void
emit (Compiler *self, GtInstruction instruction)
{
  g_array_append_val (self->routine->instructions, instruction);
}

static void
ensure_read (Compiler *self, guint step)
{
  Usage *usage = &self->usages[step];

  if (usage->access == 0)
    return;
  assign_slot (self, step, self->routine->reads_stay);
  emit (self, (GtInstruction){ GT_INSTRUCTION_READ, step, .index = usage->access });
  usage->access = 0;
}

static void
free_operands (Compiler *self, guint user)
{
  const GtStep *step = gt_pass_step (self->pass, user);

  for (gint i = 0; i < step->n_operands; i++)
    {
      guint operand = step->operands[i];
      gboolean stays = self->routine->reads_stay && gt_pass_step (self->pass, operand)->is_read;

      if (self->usages[operand].last_use != user || self->routine->slots[operand] == GT_NO_SLOT
          || stays)
        continue;
      g_array_append_val (self->free_slots, self->routine->slots[operand]);
      self->usages[operand].last_use = TO_THE_END;
    }
}

static void
emit_call (Compiler *self, guint index)
{
  const GtValue *value = gt_pass_step (self->pass, index)->value;
  GtSignature signature = gt_value_signature (value);

  assign_slot (self, index, FALSE);
  emit (self,
        (GtInstruction){ GT_INSTRUCTION_CALL, index,
                         .kernel = value->kind == GT_VALUE_CAST
                                       ? gt_cpu_kernels ()->cast[signature.operands[0]][value->type]
                                       : gt_cpu_find_kernel (value->code, &signature) });
}

static void
add_link (Compiler *self, gint op, gboolean is_reversed, gint operand)
{
  g_array_append_vals (self->routine->links, &(GtLink){ op, is_reversed, operand }, 1);
}

static void
emit_chain (Compiler *self, const guint *steps, guint n_steps)
{
  guint first_link = self->routine->links->len;
  GtLinks links = gt_link_step (self->pass, steps[0], GT_NO_STEP);
  gint n_locals = 0;

  for (guint i = 0; i < n_steps; i++)
    {
      Usage *usage = &self->usages[steps[i]];

      if (links.first != GT_NO_STEP && (i == 0 || links.first != steps[i - 1]))
        add_link (self, GT_LINK_LOAD, FALSE, self->usages[links.first].operand);
      for (const GtLink *link = links.links; link < links.links + links.n_links; link++)
        add_link (self, link->op, link->is_reversed,
                  link->operand >= 0 ? self->usages[link->operand].operand : GT_LOCAL (0));
      if (i + 1 < n_steps)
        links = gt_link_step (self->pass, steps[i + 1], steps[i]);
      if (usage->n_uses == 1 && links.first == steps[i])
        continue;
      if (usage->last_use <= steps[n_steps - 1])
        usage->operand = GT_LOCAL (n_locals++);
      else
        assign_slot (self, steps[i], FALSE);
      add_link (self, GT_LINK_STORE, FALSE, usage->operand);
    }
  emit (self, (GtInstruction){ GT_INSTRUCTION_CHAIN, .index = first_link,
                               .n_links = (gint) (self->routine->links->len - first_link),
                               .chain = gt_cpu_kernels ()->chains[self->chain_types[steps[0]]] });
}

/* @steps are a chain, or one step of any kind. */
static void
emit_steps (Compiler *self, const guint *steps, guint n_steps)
{
  for (guint i = 0; i < n_steps; i++)
    for (gint operand = 0; operand < gt_pass_step (self->pass, steps[i])->n_operands; operand++)
      ensure_read (self, gt_pass_step (self->pass, steps[i])->operands[operand]);
  if (n_steps > 0 && self->chain_types[steps[0]] == GT_NO_CHAIN)
    emit_call (self, steps[0]);
  else if (n_steps > 0)
    emit_chain (self, steps, n_steps);
  for (guint i = 0; i < n_steps; i++)
    free_operands (self, steps[i]);
}

static void
count_uses (Compiler *self)
{
  const GtPass *pass = self->pass;

  for (guint index = 0; index < pass->steps->len; index++)
    {
      const GtStep *step = gt_pass_step (pass, index);

      self->routine->slots[index] = GT_NO_SLOT;
      self->routine->sizes[index] = gt_type_size (
          self->chain_types[index] != GT_NO_CHAIN ? self->chain_types[index] : step->value->type);
      self->routine->widest = MAX (self->routine->widest, self->routine->sizes[index]);
      self->routine->cost += step->is_read ? 1 : gt_value_cost (step->value);
      self->usages[index].operand = (gint) index;
      for (gint i = 0; i < step->n_operands; i++)
        {
          self->usages[step->operands[i]].n_uses++;
          self->usages[step->operands[i]].last_use = index;
          self->routine->last_uses[step->operands[i]] = index;
        }
    }
  for (guint i = 0; i < gt_pass_count_accesses (pass); i++)
    {
      Usage *usage = &self->usages[gt_pass_access (pass, i)->step];

      if (i >= pass->writes->len)
        usage->access = i;
      else
        *usage = (Usage){ usage->n_uses + 2, TO_THE_END, 0, usage->operand };
    }
}

void
gt_routine_init (GtRoutine *routine, const GtPass *pass)
{
  g_autoptr (GArray) free_slots = g_array_new (FALSE, FALSE, sizeof (guint));
  Compiler self = { routine, pass, g_new0 (Usage, pass->steps->len), free_slots,
                    gt_find_chain_types (pass) };
  guint chain[GT_MAX_CHAIN_LENGTH];
  guint length = 0;

  *routine = (GtRoutine){ .pass = pass,
                          .instructions = g_array_new (FALSE, FALSE, sizeof (GtInstruction)),
                          .links = g_array_new (FALSE, FALSE, sizeof (GtLink)),
                          .slots = g_new (guint, pass->steps->len),
                          .sizes = g_new (guint8, pass->steps->len),
                          .last_uses = g_new0 (guint, pass->steps->len),
                          .reads_stay = pass->reads->len <= MAX_STAYING_READS,
                          .cost = 1 };
  count_uses (&self);

  for (guint index = 0; index < pass->steps->len; index++)
    {
      GtType type = self.chain_types[index];

      if (gt_pass_step (pass, index)->n_operands == 0)
        continue;
      if (length == GT_MAX_CHAIN_LENGTH
          || (length > 0 && (type == GT_NO_CHAIN || type != self.chain_types[chain[0]])))
        {
          emit_steps (&self, chain, length);
          length = 0;
        }
      chain[length++] = index;
    }
  emit_steps (&self, chain, length);
  for (guint i = 0; i < pass->writes->len; i++)
    ensure_read (&self, gt_pass_access (pass, i)->step);
  routine->is_one_chain =
      routine->links->len > 0 && routine->instructions->len == pass->reads->len + 1;
  g_free (self.chain_types);
  g_free (self.usages);
}

void
gt_routine_clear (GtRoutine *self)
{
  g_array_unref (self->instructions);
  g_array_unref (self->links);
  g_free (self->slots);
  g_free (self->sizes);
  g_free (self->last_uses);
}
