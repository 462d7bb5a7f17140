sources += files(
  'batch.c',
  'counting.c',
  'few.c',
  'ordered.c',
  'quicksort.c',
  'search.c',
  'sort.c',
  'top.c',
)

kernel_sources += files(
  'kernels/coding.c',
  'kernels/keys.c',
  'kernels/quicksort.c',
  'kernels/search.c',
)
