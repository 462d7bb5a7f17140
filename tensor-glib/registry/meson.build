sources += files(
  'call.c',
)
