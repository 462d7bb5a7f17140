kernel_sources += files(
  'kernels/logaddexp.c',
)
