sources += files(
  'sort.c',
)

kernel_sources += files(
  'kernels/quicksort.c',
  'kernels/search.c',
  'kernels/sort.c',
)
