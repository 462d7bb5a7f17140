fuzz_targets = static_library('fuzz-targets',
  'arrow.c',
  'checks.c',
  'csv.c',
  'einsum.c',
  'expression.c',
  'files.c',
  'image.c',
  'layout.c',
  'program.c',
  'targets.c',
  '../../tensor-glib/io/formats/image/header.c',
  include_directories: private_include,
  dependencies: tensor_glib_dep,
)

test('corpus',
  executable('replay', 'replay.c',
    c_args: '-DCORPUS_FOLDER="@0@"'.format(meson.current_source_dir() / 'corpus'),
    link_args: test_link_args,
    link_with: fuzz_targets,
    dependencies: tensor_glib_dep,
  ),
  env: glib_env,
  protocol: 'tap',
  args: '--tap',
  timeout: 300,
)

# tests/fuzz/run sets this flag. Elsewhere the entry points are only compiled, for the linter.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer', 'fuzzer.c',
    link_args: '-fsanitize=fuzzer',
    link_with: fuzz_targets,
    dependencies: tensor_glib_dep,
  )
else
  static_library('fuzzer', 'fuzzer.c', dependencies: tensor_glib_dep)
endif
