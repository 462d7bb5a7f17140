sources += files(
  'emit-helpers.c',
  'emit-templates.c',
  'emit.c',
)
