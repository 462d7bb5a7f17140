project('tensor-glib', 'c',
  version: '1.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

api_version = '1.0'
soversion = 1

cc = meson.get_compiler('c')
fs = import('fs')
gnome = import('gnome')
pkgconfig = import('pkgconfig')

if cc.get_argument_syntax() != 'gcc'
  error('tensor-glib needs GCC or Clang, for their vector and complex types')
endif

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  # Every path to a result must round alike, so FMA is used only where it is written out.
  '-ffp-contract=off',
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74')
gio_unix_dep = dependency('gio-unix-2.0')
dl_dep = dependency('dl')
libm_dep = cc.find_library('m', required: false)
# GIO needs zlib itself, but doesn't offer its checksum.
zlib_dep = dependency('zlib', version: '>= 1.2.9')
# From 2.11 on, errors have codes.
jansson_dep = dependency('jansson', version: '>= 2.11')
threads_dep = dependency('threads')
libpng_dep = dependency('libpng', version: '>= 1.6', required: get_option('libpng'))
# From 4.5 on, each open file has its own handlers for messages.
libtiff_dep = dependency('libtiff-4', version: '>= 4.5', required: get_option('libtiff'))
gdk_pixbuf_dep = dependency('gdk-pixbuf-2.0', required: get_option('gdk_pixbuf'))
# LAPACKE is loaded on first use, so the build needs none of its files.
uses_lapack = get_option('lapack').allowed()

build_gir = get_option('introspection') \
  .disable_auto_if(meson.is_cross_build()) \
  .require(dependency('gobject-introspection-1.0', required: false).found(),
           error_message: 'gobject-introspection was not found') \
  .allowed()
python_option = get_option('python') \
  .require(build_gir, error_message: 'the Python layer is made from the GIR')
build_vapi = get_option('vapi') \
  .require(build_gir, error_message: 'the Vala binding is made from the GIR') \
  .require(find_program('vapigen', required: false).found(), error_message: 'vapigen was not found') \
  .allowed()

build_python = false
subdir('tensor-glib')
# Only the program draws charts, so the library never links Cairo.
cairo_dep = dependency('cairo-svg', version: '>= 1.16',
  required: get_option('cli').disable_auto_if(meson.is_subproject()),
)
build_cli = cairo_dep.found()
if build_cli
  subdir('tensor-glib/cli')
endif
if get_option('gtk_doc')
  subdir('doc/reference')
endif
if get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
endif
if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
endif

summary({
  'Kernels': instruction_sets.keys(),
  'LAPACK': uses_lapack,
  'libpng': libpng_dep.found(),
  'libtiff': libtiff_dep.found(),
  'GdkPixbuf': gdk_pixbuf_dep.found(),
  'Introspection': build_gir,
  'Python': build_python,
  'Vala': build_vapi,
  'Program': build_cli,
  'Reference': get_option('gtk_doc'),
}, bool_yn: true, list_sep: ', ')
