/* Interleaving a few packed vectors. With a constant count, these loops become shuffles. */

#include "backends/cpu/indexing/kernels/table.h"
#include "backends/cpu/kernels/isa.h"

#define DEFINE_INTERLEAVE(bits, count)                                                             \
  static void interleave_##bits##_##count (void *out, const void *const *inputs, int64_t n)        \
  {                                                                                                \
    const uint##bits##_t *from[count];                                                             \
                                                                                                   \
    for (int j = 0; j < (count); j++)                                                              \
      from[j] = inputs[j];                                                                         \
    GT_INDEPENDENT                                                                                 \
    for (int64_t i = 0; i < n; i++)                                                                \
      for (int j = 0; j < (count); j++)                                                            \
        ((uint##bits##_t *) out)[i * (count) + j] = from[j][i];                                    \
  }
#define ENTER_INTERLEAVE(bits, count)                                                              \
  if (gt_type_size (type) * 8 == (bits))                                                           \
    kernels->interleave[type][(count) -2] = interleave_##bits##_##count;

/* clang-format off */
#define EACH_COUNT(f, bits) f (bits, 2) f (bits, 3) f (bits, 4)
#define EACH_INTERLEAVE(f) EACH_COUNT (f, 8) EACH_COUNT (f, 16) EACH_COUNT (f, 32) EACH_COUNT (f, 64)
/* clang-format on */

EACH_INTERLEAVE (DEFINE_INTERLEAVE)

GT_KERNEL_FILE (interleave, GtIndexingKernels)
{
  for (GtType type = 0; type < GT_N_TYPES; type++)
    {
      EACH_INTERLEAVE (ENTER_INTERLEAVE)
    }
}
