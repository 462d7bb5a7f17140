executable('nearest-mean-c', 'c/nearest-mean.c', dependencies: tensor_glib_dep)

if build_vapi and add_languages('vala', native: false, required: false)
  executable('nearest-mean-vala', 'vala/nearest-mean.vala',
    dependencies: [tensor_glib_dep, vapi],
    # The C is valac's, and draws warnings that no Vala source can avoid.
    c_args: '-w',
  )
endif
