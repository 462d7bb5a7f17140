sources += files(
  'algebra.c',
  'backward.c',
  'factor-rules.c',
  'formula-rule.c',
  'gradients.c',
  'indexing-rules.c',
  'inverse-rules.c',
  'piece.c',
  'product-rule.c',
  'scan-rules.c',
  'total.c',
  'user-rule.c',
)
