sources += files(
  'cross.c',
  'matmul-methods.c',
  'matmul.c',
  'packing.c',
  'series.c',
)

kernel_sources += files(
  'kernels/matmul.c',
)
