project('consumer', 'c')

tensor_glib = dependency('tensor-glib')
executable('consumer', 'consumer.c', dependencies: tensor_glib)
# The test copies this in from examples/c.
executable('train', 'train.c', dependencies: tensor_glib)
