sources += files(
  'call.c',
  'cancellation.c',
  'hash.c',
  'headroom.c',
  'library.c',
  'platform-files.c',
  'platform.c',
  'pool.c',
  'quote.c',
  'task.c',
  'walk.c',
  'worker.c',
)
