sources += files(
  'backend.c',
  'dispatch.c',
  'pack.c',
  'storage.c',
)

# What is in a folder named kernels is plain C, compiled once for each instruction set.
kernel_sources = files('kernels/table.c')

subdir('attention')
subdir('conv')
subdir('create')
subdir('elementwise')
subdir('functions')
subdir('graph')
subdir('indexing')
subdir('layers')
subdir('linalg')
subdir('loop')
subdir('matmul')
subdir('reduce')
subdir('sort')

avx2_args = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt']
avx512_args = avx2_args + [
  '-mavx512f', '-mavx512bw', '-mavx512cd', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512',
]

# The stack on which GCC's AddressSanitizer looks for use after return isn't aligned for such vectors.
if get_option('b_sanitize').contains('address') and cc.get_id() == 'gcc'
  avx512_args += '--param=asan-use-after-return=0'
endif

# For each set: compiler flags, and bytes in a vector.
instruction_sets = {'baseline': [[], 16]}
if host_machine.cpu_family() == 'x86_64' and get_option('simd').allowed()
  instruction_sets += {'avx2': [avx2_args, 32]}
  if get_option('avx512')
    instruction_sets += {'avx512': [avx512_args, 64]}
  endif
elif host_machine.cpu_family() == 'aarch64' and get_option('simd').allowed()
  instruction_sets += {'neon': [['-DGT_ISA_NEON'], 16]}
endif

# Loops vectorise only with these, and distributions build with -O2, so they are set here. With
# counters or a sanitizer's checks they don't anyway, and would take minutes to optimise.
kernel_args = []
if get_option('b_sanitize') == 'none'
  kernel_args += get_option('b_coverage') ? '-O1' : '-O3'
elif cc.get_id() == 'gcc'
  # It warns, with no flag to stop it, of unrolling a loop whose condition is checked.
  kernel_args += '-Wno-error'
endif
kernel_args += ['-fno-math-errno', '-fno-trapping-math']
# Each set has exactly its own vector instructions, whatever -march a packager gives. This turns off
# SSE3 and all that build on it, and the set's flags then turn its own on.
if host_machine.cpu_family() in ['x86', 'x86_64']
  kernel_args += '-mno-sse3'
endif
# GCC would otherwise emit each loop once more for half a vector, for little gain.
kernel_args += cc.get_supported_arguments('--param=vect-epilogues-nomask=0', '-Wno-pass-failed', '-g1')

kernel_libraries = []
foreach name, set : instruction_sets
  kernel_libraries += static_library('kernels-' + name,
    kernel_sources,
    c_args: [
      kernel_args,
      set[0],
      '-DGT_ISA=' + name,
      '-DGT_VECTOR_SIZE=@0@'.format(set[1]),
    ],
    include_directories: private_include,
    implicit_include_directories: false,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  config.set('HAVE_KERNELS_' + name.to_upper(), true)
endforeach
