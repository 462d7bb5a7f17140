sources += files(
  'backward.c',
  'forward.c',
  'problem.c',
  'tile.c',
)

kernel_sources += files(
  'kernels/attention.c',
)
