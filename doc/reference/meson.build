gnome.gtkdoc('tensor-glib',
  main_xml: 'tensor-glib-docs.xml',
  src_dir: [
    meson.project_source_root() / 'tensor-glib',
    meson.project_build_root() / 'tensor-glib',
    meson.current_source_dir(),
  ],
  ignore_headers: [
    'autograd', 'backends', 'bindings', 'cli', 'core', 'io', 'ir', 'nn', 'ops', 'registry', 'runtime',
    'config.h', 'gtensor-enum-types.h', 'tensor-glib.h',
  ],
  dependencies: tensor_glib_dep,
  namespace: 'gtensor',
  scan_args: ['--rebuild-types', '--rebuild-sections', '--ignore-decorators=GTENSOR_API'],
  install: true,
)
