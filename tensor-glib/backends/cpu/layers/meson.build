sources += files(
  'layer.c',
  'normalization.c',
  'pass.c',
  'plan.c',
  'pointwise.c',
  'run.c',
  'softmax.c',
  'transfer.c',
)

kernel_sources += files(
  'kernels/finishes.c',
  'kernels/passes.c',
)
