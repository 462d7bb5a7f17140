sources += files(
  'call.c',
  'infer.c',
)
