/* The reference interpreter, which defines what a program means. The invocations of a few workgroups run
 * in lockstep, as the lanes of a SIMT machine do: each command is done for all that reach it before the next starts. Validation has shown
 * that a workgroup reaches a barrier whole or not at all, so no lane ever has to wait at one. */

#include "core/device.h"
#include "ir/program/command.h"
#include "ir/program/races.h"

#include <string.h>

/* Enough lanes to make up for the cost of a call to the back end, if their values fit this size. */
#define WANTED_LANES 2048
#define WANTED_SIZE (16 << 20)

/* What a lane waits for, if it isn't running: a phase of the if or loop at some position. */
#define RUNNING 0
#define RETURNED G_MAXUINT
#define AWAITS_END(position) (2 * (position) + 1)
#define AWAITS_TURN(position) (2 * (position) + 2) /* an else, or the next pass of a loop */

typedef struct
{
  GtCall *call;
  const GtProgram *program;
  const GtLaunchArgument *arguments;
  const gint64 *n_groups;
  gint64 group_size;
  gint64 first_group;
  gint64 n_lanes;
  /* Every running lane is in this range, which is empty if none is. */
  gint64 begin;
  gint64 end;
  guint *states;

  GtStorage *memory;
  /* Where in that each command's values are, and each workgroup buffer's elements. */
  gint64 *value_offsets;
  gint64 *buffer_offsets;
  /* For each command, the else or end that closes the block that it is in or, for an if, an else
   * or a loop, that it opens. */
  guint *block_ends;
  GtRaces *races;
} Interpreter;

#define EACH_RUNNING(self, lane)                                                                   \
  for (gint64 lane = (self)->begin; lane < (self)->end; lane++)                                    \
    if ((self)->states[lane] == RUNNING)

static const GtCommand *
command_at (const Interpreter *self, guint position)
{
  return gt_program_command (self->program, position);
}

static gchar *
value_at (const Interpreter *self, guint position, gint64 lane)
{
  return self->memory->data + self->value_offsets[position]
         + lane * gt_type_size (command_at (self, position)->type);
}

static void
copy_value (const Interpreter *self, guint position, gint64 lane, gconstpointer element)
{
  memcpy (value_at (self, position, lane), element,
          gt_type_size (command_at (self, position)->type));
}

/* Lanes in the range that aren't running compute too, and nothing sees their results. */
static void
compute (const Interpreter *self, guint position)
{
  const GtCommand *command = command_at (self, position);
  GtSignature signature = { .result = command->type };
  gint64 length = self->end - self->begin;
  GtArray arrays[GT_MAX_ARITY + 1];
  gint64 strides[GT_MAX_ARITY + 1];

  for (gint i = 0; i <= command->n_operands; i++)
    {
      guint source = i > 0 ? command->operands[i - 1] : position;
      GtType type = command_at (self, source)->type;

      strides[i] = gt_type_size (type);
      arrays[i] = (GtArray){ self->memory, self->value_offsets[source] + self->begin * strides[i],
                             type,         1,
                             &length,      &strides[i] };
      if (i > 0)
        signature.operands[i - 1] = type;
    }
  if (command->kind == GT_COMMAND_APPLY)
    gt_run_map (self->call, &gt_cpu_backend, (GtMapParameters){ command->code, &signature }, arrays,
                arrays + 1);
  else
    gt_run_copy (self->call, &gt_cpu_backend, arrays, arrays + 1);
}

static gint64
coordinate (gint64 number, const gint64 *lengths, guint axis)
{
  return number / gt_product (lengths, (gint) axis) % lengths[axis];
}

static gint64
find_id (const Interpreter *self, const GtCommand *command, gint64 lane)
{
  const gint64 *size = self->program->interface.workgroup_size;
  gint64 local = coordinate (lane % self->group_size, size, command->target);
  gint64 group =
      coordinate (self->first_group + lane / self->group_size, self->n_groups, command->target);

  return command->code == GT_ID_LOCAL    ? local
         : command->code == GT_ID_GROUP  ? group
         : command->code == GT_ID_GLOBAL ? group * size[command->target] + local
                                         : self->n_groups[command->target];
}

/* The element that a lane's index picks, or NULL if that is out of range. */
static gchar *
find_element (const Interpreter *self, guint position, gint64 lane)
{
  const GtCommand *command = command_at (self, position);
  const GtBuffer *buffer = gt_command_buffer (self->program, command);
  const GtLaunchArgument *argument = &self->arguments[command->target];
  gint64 index = *(const gint64 *) value_at (self, command->operands[0], lane);
  gint64 size = gt_type_size (buffer->type);
  gchar *element;

  if (index < 0 || index >= (gt_buffer_is_tensor (buffer) ? argument->length : buffer->length))
    return NULL;
  if (gt_buffer_is_tensor (buffer))
    return argument->storage->data + argument->offset + index * size;
  element = self->memory->data + self->buffer_offsets[command->target]
            + (lane / self->group_size * buffer->length + index) * size;
  gt_races_note (self->call, self->races, command, lane, index,
                 command->kind == GT_COMMAND_STORE
                     && memcmp (element, value_at (self, command->operands[1], lane), size) == 0);
  return element;
}

static void
update (const Interpreter *self, const GtCommand *command, gint64 lane, gchar *element)
{
  static const GtOp operations[GT_N_ATOMICS] = {
    [GT_ATOMIC_ADD] = GT_OP_add,       [GT_ATOMIC_MIN] = GT_OP_minimum,
    [GT_ATOMIC_MAX] = GT_OP_maximum,   [GT_ATOMIC_AND] = GT_OP_bitwise_and,
    [GT_ATOMIC_OR] = GT_OP_bitwise_or, [GT_ATOMIC_XOR] = GT_OP_bitwise_xor,
  };
  GtType type = command->type;
  gchar *value = value_at (self, command->operands[command->n_operands - 1], lane);
  GtArray operands[] = { { &(GtStorage){ .data = element }, .type = type },
                         { &(GtStorage){ .data = value }, .type = type } };

  if (command->code != GT_ATOMIC_EXCHANGE && command->code != GT_ATOMIC_COMPARE_EXCHANGE)
    gt_run_map (
        self->call, &gt_cpu_backend,
        (GtMapParameters){ operations[command->code], &(GtSignature){ { type, type }, type } },
        operands, operands);
  else if (command->code == GT_ATOMIC_EXCHANGE
           || memcmp (element, value_at (self, command->operands[1], lane), gt_type_size (type))
                  == 0)
    memcpy (element, value, gt_type_size (type));
}

static void
access_memory (const Interpreter *self, guint position)
{
  static const GtElement zero = { .complex128 = 0 };
  const GtCommand *command = command_at (self, position);
  GtType type = gt_command_buffer (self->program, command)->type;

  EACH_RUNNING (self, lane)
  {
    gchar *element = find_element (self, position, lane);

    /* Foreign memory may hold any byte for true. */
    if (command->kind != GT_COMMAND_STORE && type == GT_BOOL)
      *value_at (self, position, lane) = (gchar) (element != NULL && *element != 0);
    else if (command->kind != GT_COMMAND_STORE)
      copy_value (self, position, lane, element != NULL ? element : (gconstpointer) &zero);
    if (element != NULL && command->kind == GT_COMMAND_STORE)
      memcpy (element, value_at (self, command->operands[1], lane), gt_type_size (type));
    else if (element != NULL && command->kind == GT_COMMAND_ATOMIC)
      update (self, command, lane, element);
  }
}

/* Lets the lanes that are in @state run again. */
static void
resume (Interpreter *self, guint state)
{
  self->begin = self->end = 0;
  for (gint64 lane = 0; lane < self->n_lanes; lane++)
    if (self->states[lane] == state || self->states[lane] == RUNNING)
      {
        self->states[lane] = RUNNING;
        self->begin = self->end > 0 ? self->begin : lane;
        self->end = lane + 1;
      }
}

static void
narrow_range (Interpreter *self)
{
  while (self->begin < self->end && self->states[self->begin] != RUNNING)
    self->begin++;
  while (self->begin < self->end && self->states[self->end - 1] != RUNNING)
    self->end--;
}

static void
suspend (Interpreter *self, guint state)
{
  EACH_RUNNING (self, lane)
  self->states[lane] = state;
  self->end = self->begin;
}

static __int128
integer_at (const Interpreter *self, guint position, gint64 lane)
{
  GTensorScalar scalar =
      gt_scalar_load (command_at (self, position)->type, value_at (self, position, lane));

  return gt_type_is (scalar.type, GT_SIGNED) ? (__int128) scalar.value.int64 : scalar.value.uint64;
}

/* Sets the counter for the first pass of a loop or the next, and stops the lanes that have none. */
static void
count (Interpreter *self, guint position, gboolean is_first)
{
  const GtCommand *loop = command_at (self, position);

  EACH_RUNNING (self, lane)
  {
    __int128 stop = integer_at (self, loop->operands[1], lane);
    __int128 step = integer_at (self, loop->operands[2], lane);
    __int128 next = is_first ? integer_at (self, loop->operands[0], lane)
                             : integer_at (self, position, lane) + step;

    if (step > 0 ? next < stop : step < 0 && next > stop)
      gt_scalar_store (&GT_UINT64 ((guint64) next), loop->type, value_at (self, position, lane));
    else
      self->states[lane] = AWAITS_END (position);
  }
  narrow_range (self);
}

/* Gives the position to go on from. */
static guint
end_block (Interpreter *self, guint position)
{
  guint head = command_at (self, position)->parent;

  resume (self, AWAITS_TURN (head));
  if (command_at (self, head)->kind == GT_COMMAND_LOOP)
    {
      count (self, head, FALSE);
      if (self->begin < self->end && gt_check_not_cancelled (self->call))
        return head;
    }
  resume (self, AWAITS_END (head));
  return position;
}

static void
run_control (Interpreter *self, guint position)
{
  const GtCommand *command = command_at (self, position);

  switch (command->kind)
    {
    case GT_COMMAND_LOOP:
      count (self, position, TRUE);
      break;
    case GT_COMMAND_IF:
      EACH_RUNNING (self, lane)
      self->states[lane] =
          *value_at (self, command->operands[0], lane) ? RUNNING : AWAITS_TURN (position);
      narrow_range (self);
      break;
    case GT_COMMAND_ELSE:
      suspend (self, AWAITS_END (command->parent));
      resume (self, AWAITS_TURN (command->parent));
      break;
    case GT_COMMAND_BARRIER:
      for (gint64 lane = 0; lane < self->n_lanes; lane += self->group_size)
        if (self->states[lane] == RUNNING)
          gt_races_pass_barrier (self->races, lane / self->group_size);
      break;
    default:
      suspend (self, command->kind == GT_COMMAND_RETURN  ? RETURNED
                     : command->kind == GT_COMMAND_BREAK ? AWAITS_END (command->operands[0])
                                                         : AWAITS_TURN (command->operands[0]));
    }
}

static void
run_command (Interpreter *self, guint position)
{
  const GtCommand *command = command_at (self, position);

  switch (command->kind)
    {
    case GT_COMMAND_CONSTANT:
    case GT_COMMAND_UNIFORM:
    case GT_COMMAND_LENGTH:
      break;
    case GT_COMMAND_ID:
      EACH_RUNNING (self, lane)
      copy_value (self, position, lane, &(gint64){ find_id (self, command, lane) });
      break;
    case GT_COMMAND_APPLY:
    case GT_COMMAND_CAST:
      compute (self, position);
      break;
    case GT_COMMAND_BITCAST:
    case GT_COMMAND_VARIABLE:
    case GT_COMMAND_READ:
      memcpy (value_at (self, position, self->begin),
              value_at (self, command->operands[0], self->begin),
              (self->end - self->begin) * gt_type_size (command->type));
      break;
    case GT_COMMAND_ASSIGN:
      EACH_RUNNING (self, lane)
      copy_value (self, command->operands[0], lane, value_at (self, command->operands[1], lane));
      break;
    case GT_COMMAND_LOAD:
    case GT_COMMAND_STORE:
    case GT_COMMAND_ATOMIC:
      access_memory (self, position);
      break;
    default:
      run_control (self, position);
    }
}

static void
run_groups (Interpreter *self)
{
  memset (self->states, RUNNING, self->n_lanes * sizeof *self->states);
  self->begin = 0;
  self->end = self->n_lanes;
  for (guint position = 0; position < self->program->code->len && !self->call->failed;)
    {
      if (command_at (self, position)->kind == GT_COMMAND_END)
        position = end_block (self, position);
      else
        run_command (self, position);
      position = self->begin < self->end ? position + 1 : self->block_ends[position];
    }
}

static void
find_block_ends (Interpreter *self)
{
  g_autoptr (GArray) outer_ends = g_array_new (FALSE, FALSE, sizeof (guint));
  guint end = self->program->code->len;

  for (guint position = end; position-- > 0;)
    {
      GtCommandKind kind = command_at (self, position)->kind;

      self->block_ends[position] = end;
      if (kind == GT_COMMAND_END)
        g_array_append_val (outer_ends, end);
      if (kind == GT_COMMAND_END || kind == GT_COMMAND_ELSE)
        end = position;
      else if (kind == GT_COMMAND_IF || kind == GT_COMMAND_LOOP)
        {
          end = g_array_index (outer_ends, guint, outer_ends->len - 1);
          g_array_set_size (outer_ends, outer_ends->len - 1);
        }
    }
}

static gint64
reserve (gint64 *size, gint64 n_elements, GtType type)
{
  gint64 offset = *size;

  *size += (n_elements * gt_type_size (type) + GT_MAX_ITEM_SIZE - 1) / GT_MAX_ITEM_SIZE
           * GT_MAX_ITEM_SIZE;
  return offset;
}

/* Gives the bytes that @n_groups take, of which the first @shared_size are workgroup buffers. */
static gint64
lay_out (Interpreter *self, gint64 n_groups, gint64 *shared_size)
{
  const GtInterface *interface = &self->program->interface;
  gint64 size = 0;

  for (guint i = 0; i < interface->buffers->len; i++)
    self->buffer_offsets[i] = reserve (&size, n_groups * gt_interface_buffer (interface, i)->length,
                                       gt_interface_buffer (interface, i)->type);
  *shared_size = size;
  for (guint i = 0; i < self->program->code->len; i++)
    if (gt_command_has_value (command_at (self, i)))
      self->value_offsets[i] =
          reserve (&size, n_groups * self->group_size, command_at (self, i)->type);
  return size;
}

static void
set_constants (const Interpreter *self)
{
  for (guint i = 0; i < self->program->code->len; i++)
    {
      const GtCommand *command = command_at (self, i);

      for (gint64 lane = 0; lane < self->n_lanes && command->kind <= GT_COMMAND_LENGTH; lane++)
        copy_value (self, i, lane,
                    command->kind == GT_COMMAND_CONSTANT ? &command->constant
                    : command->kind == GT_COMMAND_UNIFORM
                        ? &self->arguments[command->target].value
                        : (gconstpointer) &self->arguments[command->target].length);
    }
}

static void
run_grid (Interpreter *self)
{
  gint64 n_groups = gt_product (self->n_groups, GT_GRID_RANK);
  gint64 shared_size;
  gint64 size = lay_out (self, 1, &shared_size);
  gint64 batch = MIN (WANTED_LANES / self->group_size,
                      WANTED_SIZE / (size + GT_RACES_OVERHEAD * shared_size + 1));
  g_autoptr (GtStorage) memory = NULL;
  g_autoptr (GtRaces) races = NULL;

  batch = MAX (MIN (batch, n_groups), 1);
  self->memory = memory = gt_cpu_backend.allocate (self->call, gtensor_device_get_cpu (),
                                                   lay_out (self, batch, &shared_size), TRUE);
  if (memory == NULL)
    return;
  self->races = races = gt_races_new (self->program, batch);
  self->n_lanes = batch * self->group_size;
  set_constants (self);
  find_block_ends (self);
  for (; self->first_group < n_groups && gt_check_not_cancelled (self->call);
       self->first_group += batch)
    {
      self->n_lanes = MIN (batch, n_groups - self->first_group) * self->group_size;
      memset (memory->data, 0, shared_size);
      for (gint64 group = 0; group < batch; group++)
        gt_races_pass_barrier (races, group);
      run_groups (self);
    }
}

gboolean
gt_program_interpret (GtCall *call,
                      const GtProgram *program,
                      const GtLaunchArgument *arguments,
                      const gint64 *n_groups)
{
  Interpreter self = { call, program, arguments, n_groups,
                       .group_size = gt_product (program->interface.workgroup_size, GT_GRID_RANK) };

  g_return_val_if_fail (!program->interface.is_unchecked && program->interface.index_type == GT_I64,
                        FALSE);

  self.states = g_new0 (guint, MAX (WANTED_LANES, self.group_size));
  self.value_offsets = g_new0 (gint64, program->code->len + 1);
  self.buffer_offsets = g_new0 (gint64, program->interface.buffers->len + 1);
  self.block_ends = g_new0 (guint, program->code->len + 1);
  run_grid (&self);
  g_free (self.block_ends);
  g_free (self.buffer_offsets);
  g_free (self.value_offsets);
  g_free (self.states);
  return !call->failed;
}
