sources += files(
  'layers.c',
)

kernel_sources += files(
  'kernels/layers.c',
  'kernels/softmax.c',
)
