sources += files(
  'backward.c',
  'gradients.c',
  'leaf.c',
  'total.c',
  'user-rule.c',
)
