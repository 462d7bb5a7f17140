sources += files(
  'accumulator.c',
  'backward.c',
  'gradients.c',
  'leaf.c',
  'user-rule.c',
)
