/* All the passes for one type. Each of these files builds on those before it. */

/* clang-format off */
#include "backends/cpu/kernels/lanes.inc"
#include "backends/cpu/kernels/real-lanes.inc"
#include "backends/cpu/layers/kernels/vector-math.inc"
#include "backends/cpu/layers/kernels/sweep.inc"
#include "backends/cpu/layers/kernels/pointwise.inc"
#include "backends/cpu/layers/kernels/softmax.inc"
#include "backends/cpu/layers/kernels/normalization.inc"
/* clang-format on */

#define DEFINE_SWEEP(name, uses)                                                                   \
  __attribute__ ((flatten)) static void NAME (sweep_##name) (const GtSweep *sweep)                 \
  {                                                                                                \
    NAME (sweep) (sweep, uses, NAME (pass_##name));                                                \
  }
GT_EACH_PASS (DEFINE_SWEEP)
