foreach name : ['tensor', 'threads']
  test(name,
    executable('test-' + name, 'c/test-@0@.c'.format(name), dependencies: [tensor_glib_dep, libm_dep]),
    protocol: 'tap',
    args: '--tap',
    timeout: 300,
  )
endforeach
