/* Two data-flow analyses. Divergence analysis finds barriers that only part of a workgroup may reach, and
 * dead code elimination drops commands that nothing needs. Each marks some commands and then follows
 * dependencies from them, the first forwards and the second backwards, so both take linear time. */

#include "ir/program/command.h"
#include "ir/vocabulary.h"

typedef struct
{
  guint to;
  /* The next edge from the same command, counted from 1. */
  guint next;
} Edge;

typedef struct
{
  GArray *edges;
  /* For each command, its first edge, counted from 1. */
  guint *first_edges;
  /* For each command, the one that its mark came from: itself for a seed, and GT_NO_COMMAND if it
   * has none. */
  guint *causes;
  /* The marked commands, each after its cause. */
  GArray *marked;
} Flow;

static void
flow_init (Flow *self, guint n_commands)
{
  *self = (Flow){ g_array_new (FALSE, FALSE, sizeof (Edge)), g_new0 (guint, n_commands + 1),
                  g_new (guint, n_commands + 1), g_array_new (FALSE, FALSE, sizeof (guint)) };
  for (guint i = 0; i <= n_commands; i++)
    self->causes[i] = GT_NO_COMMAND;
}

static void
flow_clear (Flow *self)
{
  g_array_unref (self->marked);
  g_free (self->causes);
  g_free (self->first_edges);
  g_array_unref (self->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flow, flow_clear)

static void
add_edge (Flow *self, guint from, guint to)
{
  if (from == GT_NO_COMMAND || to == GT_NO_COMMAND)
    return;
  g_array_append_vals (self->edges, &(Edge){ to, self->first_edges[from] }, 1);
  self->first_edges[from] = self->edges->len;
}

static void
mark (Flow *self, guint position, guint cause)
{
  if (self->causes[position] != GT_NO_COMMAND)
    return;
  self->causes[position] = cause;
  g_array_append_val (self->marked, position);
}

static void
spread (Flow *self)
{
  for (guint i = 0; i < self->marked->len; i++)
    {
      guint from = g_array_index (self->marked, guint, i);

      for (guint edge = self->first_edges[from]; edge > 0;
           edge = g_array_index (self->edges, Edge, edge - 1).next)
        mark (self, g_array_index (self->edges, Edge, edge - 1).to, from);
    }
}

static gboolean
differs_by_itself (const GtProgram *program, const GtCommand *command)
{
  if (command->kind == GT_COMMAND_ID)
    return command->code == GT_ID_GLOBAL || command->code == GT_ID_LOCAL;
  return command->kind == GT_COMMAND_ATOMIC
         || (command->kind == GT_COMMAND_LOAD
             && gt_command_buffer (program, command)->kind != GTENSOR_BUFFER_KIND_READ);
}

/* A marked value may differ within a workgroup. Any other marked command may be run by only part
 * of one; for an if or a loop, that holds of its blocks. */
static void
link_divergence (Flow *flow, const GtProgram *program)
{
  /* The last continue in the innermost loop, and for each loop what that was before it. */
  guint *outer_continues = g_new0 (guint, program->code->len + 1);
  guint last_continue = GT_NO_COMMAND;
  guint last_return = GT_NO_COMMAND;
  guint outermost_loop = GT_NO_COMMAND;

  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);

      if (differs_by_itself (program, command))
        mark (flow, i, i);
      for (gint k = 0; k < command->n_operands; k++)
        add_edge (flow, command->operands[k], i);
      if (command->kind >= GT_COMMAND_LOOP)
        {
          add_edge (flow, command->parent, i);
          add_edge (flow, last_continue, i);
        }

      switch (command->kind)
        {
        case GT_COMMAND_ASSIGN:
        case GT_COMMAND_BREAK:
          add_edge (flow, i, command->operands[0]);
          break;
        case GT_COMMAND_CONTINUE:
          last_continue = i;
          break;
        case GT_COMMAND_RETURN:
          add_edge (flow, last_return, i);
          add_edge (flow, i, outermost_loop);
          last_return = i;
          break;
        case GT_COMMAND_BARRIER:
          add_edge (flow, last_return, i);
          break;
        case GT_COMMAND_LOOP:
          outer_continues[i] = last_continue;
          outermost_loop = MIN (outermost_loop, i);
          break;
        case GT_COMMAND_END:
          if (gt_program_command (program, command->parent)->kind == GT_COMMAND_LOOP)
            last_continue = outer_continues[command->parent];
          if (command->parent == outermost_loop)
            outermost_loop = GT_NO_COMMAND;
          break;
        default:
          break;
        }
    }
  g_free (outer_continues);
}

/* Follows the causes back to the statement at which invocations diverge, and then to the value that makes
 * them do so. */
static void
report_barrier (const Flow *flow, const GtProgram *program, guint position, GtFaults *faults)
{
  GtPlace place = gt_program_command (program, position)->place;
  const GtCommand *culprit = NULL;
  const GtCommand *source = gt_program_command (program, position);
  const gchar *word;
  GtText origin;

  while (flow->causes[position] != position)
    {
      const GtCommand *effect = source;

      position = flow->causes[position];
      source = gt_program_command (program, position);
      if (culprit == NULL && (effect->kind >= GT_COMMAND_RETURN || source->kind < GT_COMMAND_LOOP))
        culprit = effect;
    }
  culprit = culprit != NULL ? culprit : source;
  word = culprit->kind == GT_COMMAND_RETURN     ? "return"
         : culprit->kind == GT_COMMAND_BREAK    ? "break"
         : culprit->kind == GT_COMMAND_CONTINUE ? "continue"
         : culprit->kind == GT_COMMAND_LOOP     ? "for"
                                                : "if";
  if (source->kind == GT_COMMAND_ID)
    g_strlcpy (origin.text, gt_function_name (&(GtNode){ GT_NODE_ID, .code = source->code }),
               sizeof origin.text);
  else
    g_snprintf (origin.text, sizeof origin.text, "the contents of '%.80s'",
                gt_command_buffer (program, source)->name);
  gt_add_fault (
      faults, place, INVALID_ARGUMENT,
      "only part of a workgroup may reach this barrier, as the '%s' at line %d depends on %s; %s",
      word, culprit->place.line, origin.text,
      culprit->kind == GT_COMMAND_IF ? "move the barrier out of it"
      : culprit->kind == GT_COMMAND_LOOP
          ? "give every invocation the same range, and skip work with 'if'"
          : "skip the work with 'if' instead");
}

void
gt_check_uniformity (const GtProgram *program, GtFaults *faults)
{
  g_auto (Flow) flow;

  flow_init (&flow, program->code->len);
  link_divergence (&flow, program);
  spread (&flow);
  for (guint i = 0; i < program->code->len && faults->errors->len <= GT_MAX_FAULTS; i++)
    if (gt_program_command (program, i)->kind == GT_COMMAND_BARRIER
        && flow.causes[i] != GT_NO_COMMAND)
      report_barrier (&flow, program, i, faults);
}

static void
link_needs (Flow *flow, const GtProgram *program)
{
  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);
      GtCommandKind kind = command->kind;

      add_edge (flow, i, command->parent);
      for (gint k = 0; k < command->n_operands; k++)
        add_edge (flow, i, command->operands[k]);
      if (kind == GT_COMMAND_STORE || kind == GT_COMMAND_ATOMIC || kind == GT_COMMAND_BARRIER
          || kind == GT_COMMAND_RETURN)
        mark (flow, i, i);
      else if (kind == GT_COMMAND_ASSIGN || kind == GT_COMMAND_BREAK || kind == GT_COMMAND_CONTINUE)
        add_edge (flow, command->operands[0], i);
      else if (kind == GT_COMMAND_ELSE || kind == GT_COMMAND_END)
        add_edge (flow, command->parent, i);
    }
}

void
gt_remove_dead_code (GtProgram *program)
{
  guint *positions = g_new0 (guint, program->code->len + 1);
  guint n_kept = 0;
  g_auto (Flow) flow;

  flow_init (&flow, program->code->len);
  link_needs (&flow, program);
  spread (&flow);
  for (guint i = 0; i < program->code->len; i++)
    {
      GtCommand command = *gt_program_command (program, i);

      if (flow.causes[i] == GT_NO_COMMAND)
        continue;
      if (command.kind == GT_COMMAND_END
          && gt_program_command (program, n_kept - 1)->kind == GT_COMMAND_ELSE)
        n_kept--;
      for (gint k = 0; k < command.n_operands; k++)
        command.operands[k] = positions[command.operands[k]];
      if (command.parent != GT_NO_COMMAND)
        command.parent = positions[command.parent];
      positions[i] = n_kept;
      *gt_program_command (program, n_kept++) = command;
    }
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_auto. */
  g_array_set_size (program->code, n_kept);
  g_free (positions);
}
