sources += files(
  'backward.c',
  'formula-rule.c',
  'gradients.c',
  'indexing-rules.c',
  'product-rule.c',
  'scan-rules.c',
  'user-rule.c',
)
