/* Random elements. Philox turns a counter into four random words, and an element's position gives
 * its counter, so the result doesn't depend on which thread computes what. */

#include "backends/cpu/backend.h"
#include "backends/cpu/dispatch.h"
#include "core/wide.h"
#include "runtime/pool.h"

#define BLOCK_COUNTERS ((gint64) 8 * GT_PHILOX_BATCH)

typedef struct
{
  GtType type;
  gchar *out;
  gint64 n_elements;
  gint64 per_counter;
  guint64 key;
  guint64 stream;
  guint64 bound;
} Random;

static guint64
join_words (const guint32 *words)
{
  return words[0] | (guint64) words[1] << 32;
}

/* Scales a 128-bit fraction by the bound. That needs no rejection, which would make one element's
 * counter depend on others, and its bias is below 2^-64. */
static guint64
scale_below (const guint32 *words, guint64 bound)
{
  guint64 high = join_words (words + 2);
  guint64 carry_in = gt_wide_product (join_words (words), bound).high;

  return bound == 0 ? high
                    : gt_wide_product (high, bound).high + (high * bound + carry_in < carry_in);
}

static void
fill_blocks (gint64 begin, gint64 end, gpointer data)
{
  const Random self = *(const Random *) data;
  _Alignas(GT_CACHE_LINE) guint32 words[4 * BLOCK_COUNTERS];

  for (gint64 block = begin; block < end; block++)
    {
      gint64 first = block * BLOCK_COUNTERS * self.per_counter;
      gint64 n = MIN (BLOCK_COUNTERS * self.per_counter, self.n_elements - first);

      gt_cpu_kernels ()->create.philox (words, self.key, self.stream, block * BLOCK_COUNTERS,
                                        (n - 1) / self.per_counter + 1);
      if (self.type == GT_F32)
        gt_cpu_kernels ()->create.to_fractions ((gfloat *) self.out + first,
                                                (const void *[]){ words }, 0, n);
      else if (self.type == GT_F64)
        gt_cpu_kernels ()->create.to_wide_fractions ((gdouble *) self.out + first,
                                                     (const void *[]){ words }, 0, n);
      else
        for (gint64 i = 0; i < n; i++)
          ((guint64 *) self.out)[first + i] = scale_below (words + 4 * i, self.bound);
    }
}

gboolean
gt_cpu_random (GtCall *call, const GtJob *job)
{
  const GtRandomParameters *drawing = job->parameters;
  const GtArray *out = job->outputs;
  gint64 per_counter = out->type == GT_F32 ? 4 : out->type == GT_F64 ? 2 : 1;
  gint64 per_block = BLOCK_COUNTERS * per_counter;
  Random self = { out->type,    gt_array_data (out), gt_array_size (out), per_counter,
                  drawing->key, drawing->stream,     drawing->bound };

  return gt_parallel_for (call, (self.n_elements + per_block - 1) / per_block, 8, fill_blocks,
                          &self);
}
