sources += files(
  'resample.c',
  'window.c',
)

kernel_sources += files(
  'kernels/window.c',
)
