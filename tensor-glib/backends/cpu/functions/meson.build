kernel_sources += files(
  'kernels/f32.c',
  'kernels/f64.c',
  'kernels/logaddexp.c',
)
