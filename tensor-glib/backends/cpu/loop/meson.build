sources += files(
  'planner.c',
  'stage.c',
)

kernel_sources += files(
  'kernels/cast.c',
  'kernels/move.c',
  'kernels/vector-casts.c',
)
