subdir('kernels')

sources += files(
  'allocator.c',
  'backend.c',
  'dispatch.c',
  'indirect.c',
  'lapack.c',
  'map.c',
  'matmul.c',
  'planner.c',
  'platform.c',
  'pool.c',
  'ramp.c',
  'random.c',
  'reduce.c',
  'scan.c',
  'sort.c',
  'stage.c',
)
