sources += files(
  'devices.c',
)

subdir('cpu')
subdir('gpu')
