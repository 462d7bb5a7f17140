# What the bindings need to run from the build folder: `meson devenv` and the tests use it.
bindings_env = environment()
bindings_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'tensor-glib')
bindings_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'tensor-glib')
bindings_env.prepend('PYTHONPATH', meson.current_source_dir() / 'python')
bindings_env.prepend('PYTHONPATH', meson.current_build_dir() / 'python')
bindings_env.prepend('RUBYLIB', meson.current_source_dir() / 'ruby')
bindings_env.set('GTENSOR_JS_SIGNATURES', meson.current_build_dir() / 'signatures.js')
meson.add_devenv(bindings_env)

subdir('python')

# Ruby finds the layer by itself when one of its folders is under the prefix.
ruby = find_program('ruby', required: false)
ruby_dir = 'lib/ruby/vendor_ruby'
if ruby.found()
  foreach key : ['sitedir', 'vendordir']
    folder = run_command(ruby, '-e', 'print RbConfig::CONFIG[ARGV[0]]', key, check: false).stdout()
    if folder.startswith(get_option('prefix') / '')
      ruby_dir = folder
    endif
  endforeach
endif
install_subdir('ruby', install_dir: ruby_dir, strip_directory: true,
  exclude_files: 'tensor-glib.gemspec',
)

# GJS has no search path for ES modules: programs import this one by its file name.
js_dir = get_option('datadir') / header_root
install_subdir('js', install_dir: js_dir, exclude_files: ['additions.d.ts', 'signatures.js'])
js_signatures = custom_target(
  input: [gir[0], 'js/additions.d.ts'],
  output: ['signatures.js', 'tensor-glib.d.ts'],
  command: [find_program(generators / 'write-js.py'), '@INPUT@', '@OUTPUT@'],
  depend_files: [generators / 'gir.py', generators / 'js_forms.py'],
  install: true,
  install_dir: js_dir / 'js',
  install_tag: [false, 'devel'],
)

# gnome.generate_vapi() can't depend on metadata that the build writes.
if build_vapi
  vala_dir = get_option('datadir') / 'vala/vapi'
  vala_metadata = custom_target(
    input: [gir[0], 'vala/renamings.metadata'],
    output: 'GTensor-1.0.metadata',
    command: [find_program(generators / 'write-vala-metadata.py'), '@INPUT@'],
    depend_files: generators / 'gir.py',
    capture: true,
  )
  bare_vapi = custom_target(
    input: [gir[0], 'vala/GTensor-1.0-custom.vala'],
    output: 'uncommented.vapi',
    command: [
      find_program('vapigen'), '--quiet', '--library=uncommented', '--pkg=gio-2.0',
      '--directory=@OUTDIR@', '--metadatadir=@OUTDIR@', '@INPUT@',
    ],
    depends: vala_metadata,
  )
  vapi = declare_dependency(sources: custom_target(
    input: [bare_vapi, gir[0], 'vala/GTensor-1.0-custom.vala'],
    output: 'tensor-glib.vapi',
    command: [find_program(generators / 'write-vapi-comments.py'), '@OUTPUT@', '@INPUT@'],
    depend_files: generators / 'gir.py',
    install: true,
    install_dir: vala_dir,
    install_tag: 'devel',
  ))
  import('fs').copyfile('vala/tensor-glib.deps', install: true, install_dir: vala_dir)
endif
