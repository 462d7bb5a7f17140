sources += files(
  'count.c',
  'reduce.c',
  'retry.c',
  'scan.c',
  'wide-product.c',
)

kernel_sources += files(
  'kernels/deviation.c',
  'kernels/half-extremes.c',
  'kernels/reduce.c',
  'kernels/scan.c',
  'kernels/widening.c',
)
