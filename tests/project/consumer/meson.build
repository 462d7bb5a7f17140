project('consumer', 'c')

executable('consumer', 'consumer.c', dependencies: dependency('tensor-glib', fallback: 'tensor-glib'))
