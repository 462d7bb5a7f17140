glib_env = {
  'G_DEBUG': 'fatal-criticals',
  # GLib before 2.76 has an allocator of its own, which would hide leaks.
  'G_SLICE': 'always-malloc',
  # tests/run compiles a locale with a decimal comma into this folder.
  'LOCPATH': meson.current_build_dir() / 'locale',
  'ASAN_OPTIONS': 'allocator_may_return_null=1:detect_stack_use_after_return=1',
  'TSAN_OPTIONS': 'allocator_may_return_null=1:die_after_fork=0:halt_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

# Where addresses are very random, a position-independent program may land on the sanitizer's heap.
test_link_args = get_option('b_sanitize').contains('address') ? '-no-pie' : []

subdir('c')

subdir('fuzz')
subdir('kernels')

if not build_gir
  subdir_done()
endif

# The Python tests need packages from PyPI, so tests/run starts them, through `meson devenv`.
meson.add_devenv({'GTENSOR_BUILD_DIR': meson.project_build_root()})

gjs = find_program('gjs', required: false)
if gjs.found()
  foreach name : ['tensor', 'idioms', 'programs', 'expressions', 'numbers', 'gradients', 'rules',
                  'callbacks', 'memory', 'mistakes']
    test('js-' + name, gjs,
      args: ['-m', files('js/test-@0@.js'.format(name))],
      env: bindings_env,
      depends: [gir, js_signatures],
      protocol: 'tap',
      timeout: 600,
    )
  endforeach
endif

if ruby.found()
  foreach name : ['tensor', 'idioms', 'programs', 'expressions', 'numbers', 'gradients', 'rules',
                  'interrupts', 'callbacks', 'fibers', 'collector', 'inline', 'keywords',
                  'familiar', 'habits', 'mistakes']
    test('ruby-' + name, ruby,
      args: files('ruby/test-@0@.rb'.format(name)),
      env: bindings_env,
      depends: gir,
      timeout: 120,
    )
  endforeach
endif

if build_vapi and add_languages('vala', native: false, required: false)
  test('vala',
    # The C is valac's, and draws warnings that no Vala source can avoid.
    executable('test-vala', 'vala/test-tensor.vala', dependencies: [tensor_glib_dep, vapi], c_args: '-w'),
    protocol: 'tap',
    args: '--tap',
  )
endif
