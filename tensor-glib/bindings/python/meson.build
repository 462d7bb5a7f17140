python = import('python').find_installation(required: python_option)
if not python.found()
  subdir_done()
endif
python_dep = python.dependency(version: '>= 3.11', required: python_option)
if not (python_dep.found() and cc.has_header('Python.h', dependencies: python_dep, required: python_option))
  warning('The Python layer is left out, since it needs the headers of Python 3.11 or later')
  subdir_done()
endif
build_python = true

# With a compiled module, all the files go in the folder for platform-specific ones.
python_dir = python.get_install_dir(pure: false)
if get_option('python_wheel')
  python.install_sources('wheel/_gtensor_wheel.py', 'wheel/tensor-glib.pth', pure: false)
elif get_option('python.platlibdir') == ''
  # For /usr/local on Debian, Meson's choice is a folder that Python doesn't search.
  site_dir = run_command(python, '-c', 'import site; print(site.getsitepackages()[0], end="")',
    check: false,
  ).stdout()
  if site_dir.startswith(get_option('prefix') / 'lib')
    python_dir = site_dir
  endif
endif

install_data('gi/overrides/GTensor.py',
  install_dir: python_dir / 'gi/overrides',
  install_tag: 'python-runtime',
)
foreach package : ['_gtensor', 'gtensor']
  install_subdir(package,
    install_dir: python_dir,
    exclude_directories: '__pycache__',
    install_tag: 'python-runtime',
  )
endforeach
subdir('_gtensor_native')
