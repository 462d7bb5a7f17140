/* The CALL instruction. A kernel takes one packed row of each operand, so it is called once a row.
 *
 * Where an operand has gaps, or the result goes past the caches, a row is done in pieces of a few
 * cache lines: pack, compute, store. That keeps all of the memory streams moving at once, which
 * packing a whole block first would not. */

#include "backends/cpu/elementwise/kernel-call.h"

/* In bytes of the result. */
#define PIECE_SIZE 512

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

/* The rows of a transposed tile are too short for the hardware to see them coming. */
GT_INLINE void
prefetch_row (const GtInterpreter *interpreter,
              const GtInstruction *instruction,
              gint64 row,
              gint64 n)
{
  for (gint i = 0; i < instruction->count; i++)
    {
      GtGrid run = gt_grid_at (&interpreter->registers[instruction->operands[i]].grid, row, 0);
      gint64 size = n * run.column_stride;

      for (gint64 offset = 0; offset < size && ABS (run.row_stride) > 2 * size;
           offset += GT_CACHE_LINE)
        __builtin_prefetch (run.data + offset);
    }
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
  gboolean has_gaps = FALSE;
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
      has_gaps |= self.packs[i] != NULL && self.operands[i].column_stride != 0;
    }
  self.piece_length = interpreter->slot_size / bytecode->widest;
  if (has_gaps || streams)
    self.piece_length = MIN (self.piece_length, PIECE_SIZE / self.result.column_stride);

  for (gint64 row = 0; row < n_rows; row++)
    {
      if (interpreter->is_transposed && row + 2 < n_rows)
        prefetch_row (interpreter, instruction, row + 2, n_columns);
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

void
gt_call_kernel (GtInterpreter *interpreter,
                const GtInstruction *instruction,
                gint64 n_rows,
                gint64 n_columns)
{
  const GtRegisterInfo *infos = interpreter->bytecode->registers;
  GtRegister *result = &interpreter->registers[instruction->target];
  const void *inputs[GT_MAX_ARITY] = { NULL };
  gint64 row_strides[GT_MAX_ARITY] = { 0 };
  guint singles = 0;
  guint unpacked = 0;
  guint repeated;

  for (gint i = 0; i < instruction->count; i++)
    {
      const GtGrid *operand = &interpreter->registers[instruction->operands[i]].grid;

      inputs[i] = operand->data;
      row_strides[i] = operand->row_stride;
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
      if ((row_strides[0] | row_strides[1] | row_strides[2]) == 0)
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

  for (gint64 row = 0;; row++)
    {
      if (interpreter->is_transposed && row + 2 < n_rows)
        prefetch_row (interpreter, instruction, row + 2, n_columns);
      instruction->kernel (gt_grid_at (&result->grid, row, 0).data, inputs, repeated, n_columns);
      if (row + 1 == n_rows)
        return;
      for (gint i = 0; i < instruction->count; i++)
        inputs[i] = (const gchar *) inputs[i] + row_strides[i];
    }
}
