executable('train-c', 'c/train.c', dependencies: tensor_glib_dep)

if build_vapi and add_languages('vala', native: false, required: false)
  executable('train-vala', 'vala/train.vala',
    dependencies: [tensor_glib_dep, vapi],
    # The C is valac's, and draws warnings that no Vala source can avoid.
    c_args: '-w',
  )
endif
