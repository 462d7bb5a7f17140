/* The CALL instruction. A kernel takes one packed row of each operand, so it is called once a row.
 *
 * Where an operand has gaps, or the result goes past the caches, a row is done in pieces: pack,
 * compute, store. From memory a piece is a few cache lines. That keeps all of the memory streams moving
 * at once, which packing a whole block first would not. */

#include "backends/cpu/elementwise/kernel-call.h"

/* In bytes of a result that goes past the caches. */
#define PIECE_SIZE 512
/* In bytes of the widest operand, for any other result. */
#define CACHED_PIECE_SIZE 4096

/* A kernel's scalar loop for the end of a row costs more than a second call from this length on. */
#define MIN_COSTLY_TAIL 12

/* Memory serves two distant places faster than one, given this many pieces at each. */
#define MIN_PIECES_APART 32

typedef struct
{
  GtKernel kernel;
  const GtKernels *kernels;
  /* These start at the row in hand. */
  GtGrid result;
  GtGrid operands[GT_MAX_ARITY];
  gint n_operands;
  guint repeated;
  /* For each operand that the kernel can't read where it lies, what packs it and where to. */
  GtPack packs[GT_MAX_ARITY];
  gchar *buffers[GT_MAX_ARITY];
  gint64 piece_length;
} Call;

GT_INLINE void
compute (const Call *self, gchar *output, gint64 first, gint64 n)
{
  const void *inputs[GT_MAX_ARITY];

  for (gint i = 0; i < self->n_operands; i++)
    {
      GtGrid operand = gt_grid_at (&self->operands[i], 0, first);

      inputs[i] = self->packs[i] != NULL ? self->buffers[i] : operand.data;
      if (self->packs[i] != NULL && operand.column_stride != 0)
        self->packs[i](self->buffers[i], operand.data, operand.column_stride, n);
    }
  self->kernel (output, inputs, self->repeated, n);
}

GT_INLINE void
store_range (const Call *self, gint64 begin, gint64 end)
{
  for (gint64 first = begin; first < end; first += self->piece_length)
    compute (self, gt_grid_at (&self->result, 0, first).data, first,
             MIN (self->piece_length, end - first));
}

GT_INLINE void
stream_piece (const Call *self, gint64 first)
{
  _Alignas(GT_CACHE_LINE) gchar piece[PIECE_SIZE];

  compute (self, piece, first, self->piece_length);
  self->kernels->loop.stream (gt_grid_at (&self->result, 0, first).data, piece,
                              self->piece_length * self->result.column_stride);
}

/* Stores normally up to the row's first whole cache line, and from there writes as many whole pieces
 * past the caches as it can. Gives the column where those end. */
static gint64
stream_row (const Call *self, gint64 end)
{
  const gint64 length = self->piece_length;
  const gint64 size = self->result.column_stride;
  gint64 head_size = (gint64) (-(gsize) self->result.data % GT_CACHE_LINE);
  gint64 first = MIN (head_size >> __builtin_ctzll (size), end);

  if ((head_size & (size - 1)) != 0)
    return 0;
  store_range (self, 0, first);
  if (end - first >= length * 2 * MIN_PIECES_APART)
    {
      gint64 apart = (end - first) / (2 * length) * length;

      for (gint64 middle = first + apart; first < middle; first += length)
        {
          stream_piece (self, first);
          stream_piece (self, first + apart);
        }
      first += apart;
    }
  for (; first + length <= end; first += length)
    stream_piece (self, first);
  return first;
}

GT_INLINE void
prefetch_run (GtGrid run, gint64 n)
{
  gint64 size = n * run.column_stride;

  for (gint64 offset = 0; offset < size && ABS (run.row_stride) > 2 * size; offset += GT_CACHE_LINE)
    __builtin_prefetch (run.data + offset);
}

/* The rows of a transposed tile are too short for the hardware to see them coming. */
GT_INLINE void
prefetch_row (const GtInterpreter *interpreter,
              const GtInstruction *instruction,
              gint64 row,
              gint64 n,
              gboolean streams)
{
  for (gint i = 0; i < instruction->count; i++)
    prefetch_run (gt_grid_at (&interpreter->registers[instruction->operands[i]].grid, row, 0), n);
  if (!streams)
    prefetch_run (gt_grid_at (&interpreter->registers[instruction->target].grid, row, 0), n);
}

/* For a result that may go past the caches, or for operands that must be packed, which are the bits
 * of @unpacked. */
G_NO_INLINE static void
call_in_pieces (const GtInterpreter *interpreter,
                const GtInstruction *instruction,
                guint repeated,
                guint unpacked,
                gint64 n_rows,
                gint64 n_columns)
{
  const GtBytecode *bytecode = interpreter->bytecode;
  const GtRegister *result = &interpreter->registers[instruction->target];
  /* The rows of a transposed tile are so short that ragged ends would undo the gain of streaming. */
  gboolean streams =
      result->streams
      && (!interpreter->is_transposed || result->grid.row_stride % GT_CACHE_LINE == 0);
  Call self = { instruction->kernel, interpreter->stages->kernels, result->grid,
                .repeated = repeated, .n_operands = instruction->count };

  for (gint i = 0; i < self.n_operands; i++)
    {
      guint operand = instruction->operands[i];

      self.operands[i] = interpreter->registers[operand].grid;
      self.packs[i] = unpacked & GT_REPEATED (i)
                          ? self.kernels->loop.pack[bytecode->registers[operand].type]
                          : NULL;
      self.buffers[i] = gt_interpreter_spare_slot (interpreter, i);
    }
  self.piece_length = MIN (interpreter->slot_size, CACHED_PIECE_SIZE) / bytecode->widest;
  if (streams)
    self.piece_length = MIN (self.piece_length, PIECE_SIZE / self.result.column_stride);

  for (gint64 row = 0; row < n_rows; row++)
    {
      if (interpreter->is_transposed && row + 2 < n_rows)
        prefetch_row (interpreter, instruction, row + 2, n_columns, streams);
      /* A single value is spread out once, for all the pieces that have it. */
      for (gint i = 0; i < self.n_operands; i++)
        if (self.packs[i] != NULL && self.operands[i].column_stride == 0
            && (row == 0 || self.operands[i].row_stride != 0))
          self.packs[i](self.buffers[i], self.operands[i].data, 0,
                        MIN (self.piece_length, n_columns));
      store_range (&self, streams ? stream_row (&self, n_columns) : 0, n_columns);
      self.result.data += self.result.row_stride;
      for (gint i = 0; i < self.n_operands; i++)
        self.operands[i].data += self.operands[i].row_stride;
    }
}

/* How many elements the vectors of a kernel take at a time, at most. */
static gint64
count_lanes (const GtBytecode *bytecode, const GtInstruction *instruction)
{
  gint64 narrowest = gt_type_size (bytecode->registers[instruction->target].type);

  for (gint i = 0; i < instruction->count; i++)
    narrowest = MIN (narrowest, gt_type_size (bytecode->registers[instruction->operands[i]].type));
  return GT_CACHE_LINE >> __builtin_ctzll (narrowest);
}

/* A kernel ends a row with a scalar loop, which on short rows can take most of its time. If the result
 * replaces no operand, some elements can be computed twice instead. Where the rows follow each other with
 * no gaps, each is rounded up to whole vectors, and the next mends what ran over. Otherwise a second call
 * does the last whole vector. Gives how many rows it did. */
G_NO_INLINE static gint64
call_without_tails (const GtInterpreter *interpreter,
                    const GtInstruction *instruction,
                    guint repeated,
                    gint64 n_rows,
                    gint64 n_columns)
{
  const gint64 n_lanes = count_lanes (interpreter->bytecode, instruction);
  const gint64 tail = n_columns & (n_lanes - 1);
  const GtKernel kernel = instruction->kernel;
  GtGrid result = interpreter->registers[instruction->target].grid;
  GtGrid a = interpreter->registers[instruction->operands[0]].grid;
  GtGrid b = interpreter->registers[instruction->operands[instruction->count > 1]].grid;
  GtGrid c = interpreter->registers[instruction->operands[instruction->count - 1]].grid;

  if (tail == 0 || result.data == a.data || result.data == b.data || result.data == c.data)
    return 0;
#define IS_SEAMLESS(grid)                                                                          \
  ((grid).column_stride == 0 || (grid).row_stride == n_columns * (grid).column_stride)
#define INPUTS(row, column)                                                                        \
  ((const void *[]){ gt_grid_at (&a, row, column).data, gt_grid_at (&b, row, column).data,         \
                     gt_grid_at (&c, row, column).data })
  if (IS_SEAMLESS (result) && IS_SEAMLESS (a) && IS_SEAMLESS (b) && IS_SEAMLESS (c))
    {
      n_rows = MAX (n_rows - gt_divide_up (n_lanes - tail, n_columns), 0);
      for (gint64 row = 0; row < n_rows; row++)
        kernel (gt_grid_at (&result, row, 0).data, INPUTS (row, 0), repeated,
                n_columns - tail + n_lanes);
      return n_rows;
    }
  if (tail < MIN_COSTLY_TAIL || n_columns < n_lanes)
    return 0;
  for (gint64 row = 0, last = n_columns - n_lanes; row < n_rows; row++)
    {
      kernel (gt_grid_at (&result, row, 0).data, INPUTS (row, 0), repeated, n_columns - tail);
      kernel (gt_grid_at (&result, row, last).data, INPUTS (row, last), repeated, n_lanes);
    }
  return n_rows;
}

void
gt_call_kernel (GtInterpreter *interpreter,
                const GtInstruction *instruction,
                gint64 n_rows,
                gint64 n_columns)
{
  const GtRegisterInfo *infos = interpreter->bytecode->registers;
  GtRegister *result = &interpreter->registers[instruction->target];
  const void *inputs[GT_MAX_ARITY] = { NULL };
  const GtGrid *operands[GT_MAX_ARITY] = { NULL };
  gint64 row_strides = 0;
  gint64 row = 0;
  guint singles = 0;
  guint unpacked = 0;
  guint repeated;

  for (gint i = 0; i < instruction->count; i++)
    {
      const GtGrid *operand = &interpreter->registers[instruction->operands[i]].grid;

      operands[i] = operand;
      row_strides |= operand->row_stride;
      if (operand->column_stride == gt_type_size (infos[instruction->operands[i]].type))
        continue;
      unpacked |= GT_REPEATED (i);
      singles |= operand->column_stride == 0 ? GT_REPEATED (i) : 0;
    }
  /* A binary kernel can take one single value as it is. */
  repeated = instruction->count == 2 ? MIN (singles, GT_REPEATED (1)) : 0;
  result->grid.column_stride = gt_type_size (infos[instruction->target].type);
  result->streams = result->streams && gt_call_can_stream (interpreter->bytecode);

  /* If each operand is a single value for its row, or for the whole block, then so is the result. */
  if (singles == GT_REPEATED (instruction->count) - 1 && !result->streams)
    {
      repeated = 0;
      result->grid.column_stride = 0;
      n_columns = 1;
      if (row_strides == 0)
        {
          result->grid.row_stride = interpreter->row_length = 0;
          n_rows = 1;
        }
    }
  else if (result->streams || unpacked != repeated)
    {
      call_in_pieces (interpreter, instruction, repeated, unpacked & ~repeated, n_rows, n_columns);
      return;
    }

  if (n_rows > 1 && n_columns > 1 && !interpreter->is_transposed)
    row = call_without_tails (interpreter, instruction, repeated, n_rows, n_columns);
  for (; row < n_rows; row++)
    {
      if (interpreter->is_transposed && row + 2 < n_rows)
        prefetch_row (interpreter, instruction, row + 2, n_columns, FALSE);
      for (gint i = 0; i < instruction->count; i++)
        inputs[i] = operands[i]->data + row * operands[i]->row_stride;
      instruction->kernel (gt_grid_at (&result->grid, row, 0).data, inputs, repeated, n_columns);
    }
}
