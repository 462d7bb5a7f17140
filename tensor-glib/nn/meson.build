sources += files(
  'activations.c',
  'attention.c',
  'checks.c',
  'dropout.c',
  'linear.c',
  'losses.c',
  'normalization.c',
  'optimizer-methods.c',
  'optimizer-state.c',
  'optimizer.c',
  'recipe.c',
  'softmax.c',
)
