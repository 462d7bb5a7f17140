sources += files(
  'ramp.c',
  'random.c',
)

kernel_sources += files(
  'kernels/philox.c',
  'kernels/ramp.c',
)
