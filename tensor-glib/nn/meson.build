sources += files(
  'activations.c',
  'attention.c',
  'checks.c',
  'dropout.c',
  'linear.c',
  'losses.c',
  'normalization.c',
  'recipe.c',
  'softmax.c',
)
