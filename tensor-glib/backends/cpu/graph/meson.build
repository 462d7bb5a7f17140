sources += files(
  'compile.c',
  'fusion.c',
  'graph.c',
)
