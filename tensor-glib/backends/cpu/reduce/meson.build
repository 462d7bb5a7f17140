sources += files(
  'count.c',
  'reduce.c',
  'retry.c',
  'scan.c',
  'wide-product.c',
)

kernel_sources += files(
  'kernels/bins.c',
  'kernels/deviation.c',
  'kernels/extremes.c',
  'kernels/products.c',
  'kernels/scan.c',
  'kernels/sums.c',
)
