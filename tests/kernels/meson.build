# What the kernels of other processors are compared with: see the script `run`.
executable('exercise',
  'attention.c', 'axes.c', 'elementwise.c', 'main.c', 'products.c',
  meson.project_source_root() / 'tensor-glib/core/math/logaddexp.c',
  c_args: '-DGT_ISA=baseline',
  include_directories: private_include,
  link_with: kernel_libraries[0],
  dependencies: [libm_dep, threads_dep],
)
