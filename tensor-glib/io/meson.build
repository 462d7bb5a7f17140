sources += files(
  'dlpack-capsule.c',
  'dlpack.c',
)
