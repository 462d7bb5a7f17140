sources += files(
  'layer.c',
  'normalization.c',
  'pass.c',
  'plan.c',
  'pointwise.c',
  'run.c',
  'softmax.c',
  'transfer.c',
  'update.c',
)

kernel_sources += files(
  'kernels/finishes.c',
  'kernels/passes.c',
  'kernels/update.c',
)
