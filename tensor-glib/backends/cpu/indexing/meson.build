sources += files(
  'indirect.c',
  'locate.c',
)

kernel_sources += files(
  'kernels/indirect.c',
  'kernels/offsets.c',
)
