sources += files(
  'eager.c',
  'executor.c',
  'interpreter.c',
  'kernel-call.c',
)

kernel_sources += files(
  'kernels/clip.c',
  'kernels/elementwise.c',
  'kernels/fused-run.c',
  'kernels/half-bits.c',
  'kernels/halves.c',
  'kernels/integers.c',
  'kernels/shortcuts.c',
  'kernels/special-cases.c',
)
