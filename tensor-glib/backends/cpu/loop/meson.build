sources += files(
  'planner.c',
  'stage.c',
)

kernel_sources += files(
  'kernels/cast.c',
  'kernels/move.c',
  'kernels/two-step-casts.c',
  'kernels/vector-casts.c',
)
