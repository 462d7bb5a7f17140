/* Counting elements into bins. Each thread counts a part into bins of its own. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/stage.h"
#include "backends/cpu/pack.h"
#include "backends/cpu/storage.h"
#include "runtime/pool.h"

#include <string.h>
#include <tensor-glib/gtensor-runtime.h>

#define BLOCK_LENGTH ((gint64) 1024)

/* A part must repay a thread, and clearing and adding up its bins. */
#define MIN_PART_LENGTH 16384
#define MIN_ELEMENTS_PER_BIN 8

/* Edges so evenly spaced that arithmetic finds an element's bin, or one close to it. */
typedef struct
{
  const gdouble *values;
  gint64 n_bins;
  gdouble bins_per_unit;
} Edges;

typedef struct
{
  GtStage input;
  GtGrid elements;
  gint64 n_elements;
  /* Without values, the elements are the numbers of bins. */
  Edges edges;
  gint64 n_parts;
  /* The first part's counts, and those of the others, which lie @pitch apart. */
  gint64 *out;
  gint64 *others;
  gint64 pitch;
} Count;

static gboolean
are_even (const Edges *self)
{
  for (gint64 i = 0; i <= self->n_bins; i++)
    if (!(ABS ((self->values[i] - self->values[0]) * self->bins_per_unit - (gdouble) i) < 1))
      return FALSE;
  return TRUE;
}

static void
count_between (gint64 *counts, const gdouble *values, gint64 n, Edges edges)
{
  const gdouble low = edges.values[0];
  const gdouble high = edges.values[edges.n_bins];
  const gint64 last = edges.n_bins - 1;

  for (gint64 i = 0; i < n; i++)
    {
      /* No branch asks whether an element is inside, which may be a coin toss. */
      gdouble raised = values[i] > low ? values[i] : low;
      gdouble x = raised < high ? raised : high;
      gint64 bin = MIN ((gint64) ((x - low) * edges.bins_per_unit), last);

      while (G_UNLIKELY (x < edges.values[bin]))
        bin--;
      while (G_UNLIKELY ((x >= edges.values[bin + 1]) & (bin < last)))
        bin++;
      counts[bin] += x == values[i];
    }
}

static void
count_numbers (gint64 *counts, const gint64 *bins, gint64 n)
{
#pragma GCC unroll 4
  for (gint64 i = 0; i < n; i++)
    counts[bins[i]]++;
}

static void
count_parts (gint64 begin, gint64 end, gpointer data)
{
  const Count *self = data;
  gint64 length = self->n_elements / self->n_parts;
  GtStage input = self->input;

  input.buffer = gt_cpu_scratch ();
  input.spare = input.buffer + BLOCK_LENGTH * GT_MAX_ITEM_SIZE;
  for (gint64 part = begin; part < end; part++)
    {
      gint64 *counts = part == 0 ? self->out : self->others + (part - 1) * self->pitch;
      gint64 stop = part + 1 < self->n_parts ? (part + 1) * length : self->n_elements;

      for (gint64 first = part * length;
           first < stop && !gt_parallel_stops_at (first / BLOCK_LENGTH); first += BLOCK_LENGTH)
        {
          gint64 n = MIN (BLOCK_LENGTH, stop - first);
          const void *block =
              gt_stage_load (&input, (GtGrid[]){ gt_grid_at (&self->elements, 0, first) }, 1, n);

          if (self->edges.values != NULL)
            count_between (counts, block, n, self->edges);
          else
            count_numbers (counts, block, n);
        }
    }
}

gboolean
gt_cpu_count (GtCall *call, const GtJob *job)
{
  GtArray edges = job->inputs[1];
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;
  const gint64 n_bins = out->shape[0];
  const gint64 n_worthwhile =
      MIN (in->shape[0] / MIN_PART_LENGTH, in->shape[0] / MIN_ELEMENTS_PER_BIN / MAX (n_bins, 1));
  gint64 stride;
  G_GNUC_UNUSED g_autoptr (GtStorage) packed =
      edges.storage != NULL ? gt_cpu_pack (call, &edges, GT_F64, &stride) : NULL;
  g_autoptr (GtStorage) others = NULL;
  Count self = {
    .input = gt_stage_for (in, edges.storage != NULL ? GT_F64 : GT_I64),
    .elements = { gt_array_data (in), 0, in->strides[0] },
    .n_elements = in->shape[0],
    .n_parts = CLAMP (n_worthwhile, 1, (gint64) gtensor_get_n_threads ()),
    .out = (gpointer) gt_array_data (out),
    /* No two parts share a cache line. */
    .pitch = n_bins + GT_ALIGNMENT / (gint64) sizeof (gint64),
  };

  if (call->failed)
    return FALSE;
  if (edges.storage != NULL)
    {
      const gdouble *values = (gconstpointer) gt_array_data (&edges);

      self.edges = (Edges){ values, n_bins, (gdouble) n_bins / (values[n_bins] - values[0]) };
      if (!are_even (&self.edges))
        return FALSE;
    }
  if (self.n_parts > 1)
    {
      others =
          gt_cpu_allocate (call, (self.n_parts - 1) * self.pitch * (gint64) sizeof (gint64), TRUE);
      if (others == NULL)
        return FALSE;
      self.others = (gpointer) others->data;
    }

  memset (self.out, 0, n_bins * sizeof *self.out);
  if (!gt_parallel_for (call, self.n_parts, 1, count_parts, &self))
    return FALSE;
  for (gint64 part = 1; part < self.n_parts; part++)
    for (gint64 bin = 0; bin < n_bins; bin++)
      self.out[bin] += self.others[(part - 1) * self.pitch + bin];
  return TRUE;
}
