/* The inner loops of attention. */

#include "backends/cpu/attention/kernels/attention.h"
#include "backends/cpu/kernels/vectors.h"

#include <float.h>

/* Every other lane of two vectors, from @first on. */
#define ALTERNATE_2(first) (first), (first) + 2
#define ALTERNATE_4(first) ALTERNATE_2 (first), ALTERNATE_2 ((first) + 4)
#define ALTERNATE_8(first) ALTERNATE_4 (first), ALTERNATE_4 ((first) + 8)
#define ALTERNATE_16(first) ALTERNATE_8 (first), ALTERNATE_8 ((first) + 16)

/* Prefetches @n more rows, or as many as are left, and takes them off the list. They go to the nearest
 * cache only if it @has_room, which it hasn't beside a transposed tile. */
GT_INLINE void
prefetch_rows (GtUpcoming *upcoming, int64_t n, const bool has_room)
{
  for (; n > 0 && upcoming->n_rows > 0; n--)
    {
      for (int64_t i = 0; i < upcoming->size; i += GT_CACHE_LINE)
        if (has_room)
          __builtin_prefetch (upcoming->data + i, 0, 3);
        else
          __builtin_prefetch (upcoming->data + i, 0, 2);
      if (--upcoming->n_rows > 0)
        upcoming->data += upcoming->stride;
    }
}

static GtMaskEffect
survey_flags (const GtGrid *flags, int64_t n_rows, int64_t n)
{
  typedef uint8_t Bytes __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (1), may_alias));
  const int64_t whole = n - n % GT_VECTOR_SIZE;
  Bytes trues = { 0 };
  Bytes falses = { 0 };
  uint8_t has_true = 0;
  uint8_t has_false = 0;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const uint8_t *from = GT_ROW (uint8_t, flags, row);

      for (int64_t i = 0; i < whole; i += GT_VECTOR_SIZE)
        {
          trues |= *(const Bytes *) (from + i);
          falses |= (Bytes) (*(const Bytes *) (from + i) == 0);
        }
      for (int64_t i = whole; i < n; i++)
        {
          has_true |= from[i];
          has_false |= from[i] == 0;
        }
      if (has_true != 0 && has_false != 0)
        return GT_MASK_MIXED;
    }
  for (int i = 0; i < GT_VECTOR_SIZE; i++)
    {
      has_true |= trues[i];
      has_false |= falses[i];
    }
  return has_true == 0 ? GT_MASK_HIDES_ALL : has_false == 0 ? GT_MASK_CHANGES_NONE : GT_MASK_MIXED;
}

#define TEMPLATE "backends/cpu/attention/kernels/attention.inc"
#define TEMPLATE_KINDS GT_REAL
#include "core/template/each-type.h"

GT_KERNEL_FILE (attention, GtAttentionKernels)
{
  kernels->f32 = &steps_F32;
  kernels->f64 = &steps_F64;
}
