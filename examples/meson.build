executable('train-c', 'c/train.c', dependencies: tensor_glib_dep)

if build_vapi and add_languages('vala', native: false, required: false)
  executable('train-vala', 'vala/train.vala',
    dependencies: [tensor_glib_dep, vapi],
    # The C is valac's, and draws warnings that no Vala source can avoid.
    c_args: '-w',
  )
endif

json_glib = dependency('json-glib-1.0', required: false)
if json_glib.found()
  executable('semantic-search',
    'search/encoder.c', 'search/main.c', 'search/model.c', 'search/tokenizer.c',
    dependencies: [tensor_glib_dep, json_glib],
  )
else
  message('The semantic-search example needs JSON-GLib, and is not built')
endif
