private_folders = [
  'autograd', 'backends', 'bindings', 'cli', 'core', 'io', 'ir', 'nn', 'ops', 'registry', 'runtime',
]
gnome.gtkdoc('tensor-glib',
  main_xml: 'tensor-glib-docs.xml',
  src_dir: [
    meson.project_source_root() / 'tensor-glib',
    meson.project_build_root() / 'tensor-glib',
    meson.current_source_dir(),
  ],
  ignore_headers: [private_folders, 'config.h', 'gtensor-enum-types.h', 'tensor-glib.h'],
  # The comments come from the build's copy, which has the defaults in it, and not from the sources.
  content_files: doc_comments,
  mkdb_args: '--ignore-files=' + ' '.join(private_folders + 'comments-for-gir.c'),
  dependencies: tensor_glib_dep,
  namespace: 'gtensor',
  scan_args: ['--rebuild-types', '--rebuild-sections', '--ignore-decorators=GTENSOR_API'],
  install: true,
)
