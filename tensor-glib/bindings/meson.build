if build_vapi
  vapi = gnome.generate_vapi('tensor-glib',
    sources: gir[0],
    metadata_dirs: meson.current_source_dir() / 'vala',
    packages: 'gobject-2.0',
    install: true,
  )
endif
