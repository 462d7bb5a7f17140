# All that Python takes from the GIR. The modules of `gtensor` are read for the names that they define.
custom_target(
  input: gir[0],
  output: ['__init__.pyi', 'signatures.py', 'defaults.py', 'functions.py', 'linalg.py', 'nn.py'],
  command: [
    find_program(generators / 'write-python.py'),
    '@INPUT@', '@OUTDIR@', meson.current_source_dir() / '../gtensor', '@DEPFILE@',
  ],
  depfile: 'sources.d',
  install: true,
  install_dir: python_dir / '_gtensor_native',
  install_tag: 'python-runtime',
)
install_data('py.typed', install_dir: python_dir / '_gtensor_native', install_tag: 'python-runtime')
