subdir('kernels')

sources += files(
  'allocator.c',
  'backend.c',
  'dispatch.c',
  'fused.c',
  'indirect.c',
  'lapack.c',
  'machine.c',
  'map.c',
  'matmul.c',
  'plan.c',
  'planner.c',
  'platform.c',
  'pool.c',
  'ramp.c',
  'random.c',
  'reduce.c',
  'routine.c',
  'scan.c',
  'sort.c',
  'stage.c',
)
