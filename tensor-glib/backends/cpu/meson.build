subdir('kernels')

sources += files(
  'allocator.c',
  'backend.c',
  'dispatch.c',
  'map.c',
  'planner.c',
  'platform.c',
  'pool.c',
  'ramp.c',
  'reduce.c',
  'stage.c',
)
