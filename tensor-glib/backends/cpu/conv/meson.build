sources += files(
  'blocked-dense.c',
  'blocked-lanes.c',
  'blocked.c',
  'planar.c',
  'resample.c',
  'strips.c',
  'window.c',
)

kernel_sources += files(
  'kernels/blocked.c',
  'kernels/window.c',
)
