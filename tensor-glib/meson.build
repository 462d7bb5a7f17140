public_headers = files(
  'gtensor-activations.h',
  'gtensor-arithmetic.h',
  'gtensor-arrange.h',
  'gtensor-arrow.h',
  'gtensor-autograd.h',
  'gtensor-bundle.h',
  'gtensor-call.h',
  'gtensor-convolution.h',
  'gtensor-copy.h',
  'gtensor-create.h',
  'gtensor-csv-options.h',
  'gtensor-curves.h',
  'gtensor-data-type.h',
  'gtensor-data-types.h',
  'gtensor-data.h',
  'gtensor-device.h',
  'gtensor-dlpack.h',
  'gtensor-error.h',
  'gtensor-evaluate.h',
  'gtensor-expression.h',
  'gtensor-file-options.h',
  'gtensor-files.h',
  'gtensor-generator.h',
  'gtensor-gradient-context.h',
  'gtensor-half.h',
  'gtensor-indexing.h',
  'gtensor-iterator.h',
  'gtensor-layers.h',
  'gtensor-linalg.h',
  'gtensor-logic.h',
  'gtensor-losses.h',
  'gtensor-math.h',
  'gtensor-names.h',
  'gtensor-normalization.h',
  'gtensor-operation.h',
  'gtensor-optimizer.h',
  'gtensor-pixbuf.h',
  'gtensor-products.h',
  'gtensor-program-builder.h',
  'gtensor-program.h',
  'gtensor-reader.h',
  'gtensor-reductions.h',
  'gtensor-ref-scope.h',
  'gtensor-runtime.h',
  'gtensor-scalar.h',
  'gtensor-scope.h',
  'gtensor-sort.h',
  'gtensor-statistics.h',
  'gtensor-subscript.h',
  'gtensor-tensor.h',
  'gtensor-variant.h',
  'gtensor-views.h',
  'gtensor-writer.h',
)

# Headers get a folder of their own, so that this version can be installed beside another.
header_root = 'tensor-glib-' + api_version
header_dir = get_option('includedir') / header_root / 'tensor-glib'
install_headers(public_headers, 'tensor-glib.h', install_dir: header_dir)

version = meson.project_version().split('.')
version_header = configure_file(
  input: 'gtensor-version.h.in',
  output: '@BASENAME@',
  configuration: {'MAJOR': version[0], 'MINOR': version[1], 'MICRO': version[2]},
  install_dir: header_dir,
)

enum_types = gnome.mkenums_simple('gtensor-enum-types',
  sources: public_headers,
  identifier_prefix: 'GTensor',
  symbol_prefix: 'gtensor',
  header_prefix: '#include <tensor-glib/gtensor-version.h>',
  decorator: 'GTENSOR_API',
  install_header: true,
  install_dir: header_dir,
)

public_include = include_directories('..')
private_include = include_directories('.')

config = configuration_data()
config.set10('HAVE_GDK_PIXBUF', gdk_pixbuf_dep.found())
config.set10('HAVE_LIBPNG', libpng_dep.found())
config.set10('HAVE_LIBTIFF', libtiff_dep.found())
config.set('HAVE_SCHED_GETAFFINITY', cc.has_function('sched_getaffinity'))
config.set('HAVE_SYSINFO', cc.has_header_symbol('sys/sysinfo.h', 'sysinfo'))
config.set10('USES_LAPACK', uses_lapack)

sources = []
subdir('runtime')
subdir('core')
subdir('ir')
subdir('backends')
subdir('ops')
subdir('autograd')
subdir('nn')
subdir('registry')
subdir('io')

declarations = custom_target(
  input: sources,
  output: ['declarations.c', 'declarations.json'],
  command: [find_program('../build-aux/declarations.py'), '@OUTPUT@', '@INPUT@'],
  depend_files: 'ops/reduce/reduce.h',
)

# The doc comments, with each operation's defaults and kinds of parameter added from its declaration.
generators = meson.project_source_root() / 'build-aux/generators'
doc_comments = custom_target(
  input: [declarations[1], sources],
  output: ['comments-for-gir.c', 'comments-for-reference.c'],
  command: [find_program(generators / 'annotate-comments.py'), '@OUTPUT@', '@INPUT@'],
)

configure_file(output: 'config.h', configuration: config)

library_deps = [
  gio_dep, gio_unix_dep, dl_dep, libm_dep, threads_dep, zlib_dep, jansson_dep,
  libpng_dep, libtiff_dep, gdk_pixbuf_dep,
]
tensor_glib = library('tensor-glib', sources, enum_types, declarations[0], gpu_sources,
  c_args: ['-fno-plt', '-DGTENSOR_COMPILATION', '-DG_LOG_DOMAIN="GTensor"', '-DG_DISABLE_CAST_CHECKS'],
  include_directories: [public_include, private_include],
  dependencies: library_deps,
  link_whole: kernel_libraries,
  # The pool's threads run this code until the process ends.
  link_args: cc.get_supported_link_arguments('-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'),
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: soversion,
  install: true,
)

tensor_glib_dep = declare_dependency(
  link_with: tensor_glib,
  sources: enum_types[1],
  include_directories: public_include,
  dependencies: gio_dep,
)
meson.override_dependency('tensor-glib', tensor_glib_dep)

pkgconfig.generate(tensor_glib,
  description: 'N-dimensional arrays for GLib',
  requires: gio_dep,
  subdirs: header_root,
)

if build_gir
  filters = meson.project_source_root() / 'build-aux'
  gir = gnome.generate_gir(tensor_glib,
    sources: [public_headers, version_header, enum_types, doc_comments[0]],
    namespace: 'GTensor',
    nsversion: api_version,
    identifier_prefix: 'GTensor',
    symbol_prefix: 'gtensor',
    export_packages: 'tensor-glib',
    header: 'tensor-glib/tensor-glib.h',
    includes: 'Gio-2.0',
    fatal_warnings: get_option('werror'),
    extra_args: [
      '-DGTENSOR_COMPILATION',
      '--quiet',
      '--identifier-filter-cmd=sed -f "@0@"'.format(filters / 'identifier-filter.sed'),
      '--symbol-filter-cmd=sed -f "@0@"'.format(filters / 'symbol-filter.sed'),
    ],
    install: true,
    # This is the default, but meson-python can place the file only when it is spelled out.
    install_dir_typelib: get_option('libdir') / 'girepository-1.0',
  )
  subdir('bindings')
endif
