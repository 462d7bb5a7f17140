# All that Python takes from the GIR. The modules of `gtensor` are read for the names that they define.
native_dir = python_dir / '_gtensor_native'
python_generated = custom_target(
  input: gir[0],
  output: [
    '__init__.pyi', 'signatures.py', 'defaults.py', 'functions.py', 'linalg.py', 'nn.py',
    'method-table.c',
  ],
  command: [
    find_program(generators / 'write-python.py'),
    '@INPUT@', '@OUTDIR@', meson.current_source_dir() / '../gtensor', '@DEPFILE@',
  ],
  depfile: 'sources.d',
  install: true,
  install_dir: [native_dir, native_dir, native_dir, native_dir, native_dir, native_dir, false],
  install_tag: 'python-runtime',
)
fs.copyfile('compiled.pyi', install: true, install_dir: native_dir, install_tag: 'python-runtime')
install_data('py.typed', install_dir: native_dir, install_tag: 'python-runtime')

# python.extension_module() can't name a module for the stable ABI before Meson 1.3.
shared_module('compiled',
  'attributes.c', 'calls.c', 'exchange.c', 'from-list.c', 'indexing.c', 'methods.c', 'module.c',
  'numbers.c', 'objects.c', 'operators.c', 'to-list.c', python_generated[6],
  name_prefix: '',
  name_suffix: 'abi3.so',
  # At exit, Python ends a daemon thread where it asks for the lock. With exceptions on, that would run
  # the cleanups of its variables, without the lock.
  c_args: ['-DPy_LIMITED_API=0x030B0000', '-fno-exceptions', '-fno-plt'],
  include_directories: private_include,
  dependencies: [tensor_glib_dep, python_dep.as_system(), libm_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: native_dir,
  install_tag: 'python-runtime',
)
