sources += files(
  'batched.c',
  'elimination.c',
  'factor.c',
  'lapack.c',
  'lapacke.c',
  'lu.c',
  'matching.c',
  'modular.c',
)

kernel_sources += files(
  'kernels/factor.c',
)
