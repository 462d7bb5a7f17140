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
  GtEvenBins bins;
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

/* Sets the margin, unless the edges are too uneven. */
static gboolean
measure_edges (Edges *self)
{
  GtEvenBins *bins = &self->bins;

  for (gint64 i = 0; i <= self->n_bins; i++)
    {
      gdouble error = ABS ((self->values[i] - bins->low) * bins->per_unit - (gdouble) i);

      if (!(error < 1))
        return FALSE;
      bins->margin = MAX (bins->margin, error);
    }
  return TRUE;
}

/* The bin of an @x that lies between the first edge and the last. */
static gint64
find_bin (const Edges *edges, gdouble x)
{
  const gint64 last = edges->n_bins - 1;
  gint64 bin = MIN ((gint64) ((x - edges->bins.low) * edges->bins.per_unit), last);

  while (G_UNLIKELY (x < edges->values[bin]))
    bin--;
  while (G_UNLIKELY ((x >= edges->values[bin + 1]) & (bin < last)))
    bin++;
  return bin;
}

static void
count_between (const Count *self, gint64 *counts, const gdouble *values, gint64 n)
{
  gint64 codes[BLOCK_LENGTH];
  gint32 unsure[BLOCK_LENGTH];
  gint64 n_unsure = 0;

  /* No branch asks whether an element is inside or on an edge, which may be a coin toss. */
  if (self->input.kernels->reduce.find_bins (codes, values, n, self->edges.bins))
    {
#pragma GCC unroll 4
      for (gint64 i = 0; i < n; i++)
        counts[codes[i] >> 1] += codes[i] & 1;
      return;
    }
  for (gint32 i = 0; i < n; i++)
    {
      gint64 is_unsure = codes[i] < 0;
      gint64 code = codes[i] + is_unsure;

      counts[code >> 1] += code & 1;
      unsure[n_unsure] = i;
      n_unsure += is_unsure;
    }
  for (gint64 i = 0; i < n_unsure; i++)
    counts[find_bin (&self->edges, values[unsure[i]])]++;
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
            count_between (self, counts, block, n);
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
      gdouble low = values[0];
      gdouble high = values[n_bins];

      self.edges = (Edges){ values, n_bins, { low, high, (gdouble) n_bins / (high - low), 0 } };
      if (!measure_edges (&self.edges))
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
