/* The inner loops of convolution and pooling in the blocked layout. */

#include "backends/cpu/conv/kernels/blocked.h"

#include "backends/cpu/kernels/vectors.h"
#include "backends/cpu/matmul/kernels/bf16-pairs.h"
#include "backends/cpu/matmul/kernels/matmul.h"

__attribute__ ((noinline)) static void
prefetch_some (GtFootprint *upcoming)
{
  for (GtFootprint *self = upcoming; self < upcoming + 2; self++)
    for (int64_t left = self->quota; left > 0 && self->n_rows > 0;)
      {
        const char *run = self->runs.data + self->column * self->runs.column_stride;
        int64_t offset = self->offset;

        for (; left > 0 && offset < self->run_size; offset += GT_CACHE_LINE, left--)
          gt_prefetch_far (run, offset);
        self->offset = offset < self->run_size ? offset : 0;
        if (offset >= self->run_size && ++self->column == self->n_columns)
          {
            self->column = 0;
            self->runs.data = gt_offset_address (self->runs.data, self->runs.row_stride);
            self->n_rows--;
          }
      }
}

#if HAS_BF16_PAIRS
static bool
pair (char *pairs, const char *high, const char *low, int64_t n)
{
  GtPairs misfits = { 0 };

  for (int64_t i = 0; i < n; i++)
    {
      GtPairs first = ((const GtPairs *) high)[i];
      GtPairs second = ((const GtPairs *) low)[i];

      misfits |= gt_find_bf16_misfits (first) | gt_find_bf16_misfits (second);
      ((GtPairs *) pairs)[i] = first | second >> 16;
    }
  return !gt_has_misfits (misfits);
}
#endif

#define TEMPLATE "backends/cpu/conv/kernels/blocked.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (blocked, GtConvKernels)
{
  enter_F32 (kernels);
  enter_F64 (kernels);
}
