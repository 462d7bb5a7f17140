# The linker's --wrap reaches the library's own calls only if its objects are linked in.
linked_in_dep = declare_dependency(
  link_with: static_library('linked-in',
    objects: tensor_glib.extract_all_objects(recursive: false),
    link_whole: kernel_libraries,
  ),
  sources: enum_types[1],
  include_directories: public_include,
  dependencies: library_deps,
)

c_dep = tensor_glib_dep
if get_option('b_sanitize') == 'thread'
  wrapped = [
    'g_async_queue_pop', 'g_async_queue_push', 'g_cond_wait_until',
    'g_atomic_rc_box_release_full', 'g_atomic_ref_count_compare', 'g_atomic_ref_count_dec',
    'g_mutex_lock', 'g_mutex_trylock', 'g_mutex_unlock', 'g_object_unref', 'g_once_init_enter',
    'g_once_init_leave',
  ]
  c_dep = declare_dependency(
    sources: files('thread-sanitizer.c'),
    link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
    dependencies: linked_in_dep,
  )
endif

# For tests that read the declarations, which the shared library doesn't export.
registry_dep = declare_dependency(
  compile_args: '-DGTENSOR_COMPILATION',
  include_directories: private_include,
  dependencies: get_option('b_sanitize') == 'thread' ? c_dep : linked_in_dep,
)

workload_dep = declare_dependency(
  link_with: static_library('workload', 'workload/calls.c', 'workload/inputs.c', 'workload/trial.c',
    enum_types[1],
    include_directories: [public_include, private_include],
    dependencies: gio_dep,
  ),
)

mock_dep = declare_dependency(
  link_whole: static_library('mock-cuda', '../devices/mock-cuda.c', c_args: '-Wno-missing-prototypes'),
  link_args: ['-Wl,--wrap=dlopen', '-Wl,--export-dynamic'],
  dependencies: registry_dep,
)

nesting_dep = declare_dependency(
  sources: custom_target(
    input: public_headers,
    output: 'public-calls.inc',
    command: [find_program('list-public-calls.py'), '@INPUT@'],
    capture: true,
  ),
  dependencies: c_dep,
)

# What each test needs, and its suites. Those in `threads` are for ThreadSanitizer too.
c_tests = {
  'arrow': [c_dep, []],
  'async': [c_dep, []],
  'declarations': [registry_dep, []],
  'dlpack': [c_dep, []],
  'expression': [c_dep, []],
  'file-caps': [c_dep, []],
  'file-interrupts': [[c_dep, gio_unix_dep], []],
  'fork': [c_dep, 'threads'],
  'gradients': [c_dep, 'threads'],
  'kernel-offers': [[registry_dep, declare_dependency(link_args: '-Wl,--wrap=gt_run_from_table')], []],
  'mock-gpu': [[workload_dep, mock_dep], 'threads'],
  'nesting': [nesting_dep, []],
  'program': [c_dep, 'threads'],
  'ref-scope': [c_dep, 'threads'],
  'tensor': [c_dep, []],
  'threads': [[workload_dep, registry_dep], 'threads'],
  'tracing': [c_dep, 'threads'],
  'workload': [[workload_dep, registry_dep], 'threads'],
}

# These are glibc's names.
if cc.has_header_symbol('features.h', '__GLIBC__') and get_option('b_sanitize') != 'thread'
  wrapped = [
    'close', 'fallocate64', 'fsync', 'ftruncate64', 'g_try_malloc', 'g_try_malloc0',
    'g_try_malloc0_n', 'g_try_malloc_n', 'g_try_realloc', 'linkat', 'mmap64', 'open64', 'pread64',
    'pwrite64', 'rename',
  ]
  faults_dep = declare_dependency(
    link_whole: static_library('faults', 'faults/faults.c', 'faults/remote.c', 'faults/streams.c',
      dependencies: gio_dep,
    ),
    link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
    dependencies: linked_in_dep,
  )
  fast_clock_dep = declare_dependency(
    link_args: '-Wl,--wrap=clock_gettime',
    dependencies: linked_in_dep,
  )
  shared_module('spy', '../files/spy.c', dependencies: dl_dep)
  c_tests += {
    'cancellation': [[workload_dep, fast_clock_dep], []],
    'file-faults': [faults_dep, []],
    'memory-faults': [[workload_dep, faults_dep], []],
  }
endif

foreach name, needs : c_tests
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      link_args: test_link_args,
      dependencies: [needs[0], libm_dep],
    ),
    env: glib_env,
    protocol: 'tap',
    args: ['--tap', '--keep-going'],
    suite: needs[1],
    timeout: 600,
  )
endforeach
