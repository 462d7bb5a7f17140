#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "backends/cpu/storage.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

typedef struct
{
  GtNormalization normalization;
  gfloat *out;
  const gfloat *in;
} Rows;

static void
normalize_rows (gint64 begin, gint64 end, gpointer data)
{
  const GtKernels *kernels = gt_cpu_kernels ();
  const Rows *rows = data;

  for (gint64 row = begin; row < end; row++)
    kernels->normalize_row (&rows->normalization, rows->out + row * rows->normalization.n,
                            rows->in + row * rows->normalization.n);
  if (rows->normalization.streams)
    kernels->stream_fence ();
}

gboolean
gt_cpu_normalize (GtCall *call, const GtJob *job)
{
  const GtArray *weight = &job->inputs[1];
  const GtArray *bias = &job->inputs[2];
  gdouble epsilon = *(const gdouble *) job->parameters;
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;
  gint64 n = gt_array_size (weight);
  gint64 row_size = n * (gint64) sizeof (gfloat);
  gint64 n_rows = gt_array_size (in) / n;
  gboolean streams = gt_cpu_kernels ()->stream != NULL
                     && 2 * n_rows * row_size >= gt_platform_cache_size ()
                     && ((guintptr) gt_array_data (out) | (guintptr) row_size) % GT_ALIGNMENT == 0;
  Rows rows = { { (gconstpointer) gt_array_data (weight), (gconstpointer) gt_array_data (bias), n,
                  epsilon, streams },
                (gpointer) gt_array_data (out),
                (gconstpointer) gt_array_data (in) };

  return gt_parallel_for (call, n_rows, gt_grain (2 * row_size), normalize_rows, &rows);
}

typedef struct
{
  gfloat *out;
  const gfloat *in;
  gint64 n;
} Softmax;

static void
softmax_rows (gint64 begin, gint64 end, gpointer data)
{
  const Softmax *self = data;

  gt_cpu_kernels ()->softmax (self->out + begin * self->n, self->in + begin * self->n, end - begin,
                              self->n);
}

gboolean
gt_cpu_softmax (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  const GtArray *in = job->inputs;
  gint64 n = in->shape[in->rank - 1];
  Softmax self = { (gpointer) gt_array_data (out), (gconstpointer) gt_array_data (in), n };

  return gt_parallel_for (call, gt_array_size (in) / n, gt_grain (2 * n * (gint64) sizeof (gfloat)),
                          softmax_rows, &self);
}
