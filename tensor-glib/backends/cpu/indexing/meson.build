sources += files(
  'border.c',
  'indirect.c',
  'interleave.c',
  'locate.c',
  'triangle.c',
)

kernel_sources += files(
  'kernels/indirect.c',
  'kernels/interleave.c',
  'kernels/offsets.c',
)
