sources += files(
  'backward.c',
  'gradients.c',
  'total.c',
  'user-rule.c',
)
