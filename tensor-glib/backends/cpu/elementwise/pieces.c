#include "backends/cpu/elementwise/pieces.h"

#include "backends/cpu/storage.h"

/* In bytes of output. */
#define PIECE_SIZE 512

/* Memory serves two distant places faster than one, given this many pieces at each. */
#define MIN_PIECES_APART 32

typedef struct
{
  const GtPieces *pieces;
  gchar *output;
  const GtFeed *feeds;
  guint repeated;
} Row;

GtPieces
gt_pieces_for (GtKernel kernel, gint arity, gint64 output_size, gint64 capacity, gboolean streams)
{
  return (GtPieces){ kernel,      arity,
                     streams,     gt_cpu_kernels ()->stream,
                     output_size, MIN (PIECE_SIZE / output_size, capacity) };
}

GT_INLINE gchar *
output_at (const Row *row, gint64 index)
{
  return row->output + index * row->pieces->output_size;
}

GT_INLINE void
compute (const Row *row, gchar *output, gint64 first, gint64 n)
{
  const void *inputs[GT_MAX_ARITY];

  for (gint i = 0; i < row->pieces->arity; i++)
    {
      const GtFeed *feed = &row->feeds[i];

      inputs[i] = feed->data + first * feed->stride;
      if (feed->pack == NULL)
        continue;
      feed->pack (feed->buffer, inputs[i], feed->stride, n);
      inputs[i] = feed->buffer;
    }
  row->pieces->kernel (output, inputs, row->repeated, n);
}

GT_INLINE void
store_range (const Row *row, gint64 begin, gint64 end)
{
  for (gint64 first = begin; first < end; first += row->pieces->length)
    compute (row, output_at (row, first), first, MIN (row->pieces->length, end - first));
}

GT_INLINE void
stream_piece (const Row *row, gint64 first)
{
  const GtPieces *self = row->pieces;
  _Alignas(GT_ALIGNMENT) gchar piece[PIECE_SIZE];

  compute (row, piece, first, self->length);
  self->stream (output_at (row, first), piece, self->length * self->output_size);
}

/* Takes as many whole pieces as it can from @first, which starts a cache line, and gives their end. */
GT_INLINE gint64
stream_range (const Row *row, gint64 first, gint64 end)
{
  const gint64 length = row->pieces->length;

  if (end - first >= length * 2 * MIN_PIECES_APART)
    {
      gint64 apart = (end - first) / (2 * length) * length;

      for (gint64 middle = first + apart; first < middle; first += length)
        {
          stream_piece (row, first);
          stream_piece (row, first + apart);
        }
      first += apart;
    }
  for (; first + length <= end; first += length)
    stream_piece (row, first);
  return first;
}

void
gt_pieces_run (const GtPieces *self, gchar *output, const GtFeed *feeds, guint repeated, gint64 n)
{
  const Row row = { self, output, feeds, repeated };
  gint64 head_size = (gint64) (-(gsize) output % GT_ALIGNMENT);
  gint64 done = 0;

  if (self->streams && (head_size & (self->output_size - 1)) == 0)
    {
      done = MIN (head_size >> __builtin_ctzll (self->output_size), n);
      store_range (&row, 0, done);
      done = stream_range (&row, done, n);
    }
  store_range (&row, done, n);
}
