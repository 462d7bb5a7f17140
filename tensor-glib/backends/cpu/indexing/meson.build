sources += files(
  'indirect.c',
)

kernel_sources += files(
  'kernels/indirect.c',
)
