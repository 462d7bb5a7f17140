sources += files(
  'matmul-methods.c',
  'matmul.c',
)

kernel_sources += files(
  'kernels/matmul.c',
)
