python = import('python').find_installation(required: get_option('python'))
if not python.found()
  subdir_done()
endif
python_dep = python.dependency(version: '>= 3.11', required: get_option('python'))
if not (python_dep.found() and cc.has_header('Python.h', dependencies: python_dep, required: get_option('python')))
  warning('The Python layer is left out, since it needs the headers of Python 3.11 or later')
  subdir_done()
endif
build_python = true

# A wheel that holds a compiled library has all its files in the folder for platform-specific ones.
python_dir = python.get_install_dir(pure: not get_option('python_wheel'))
if get_option('python_wheel')
  python.install_sources('wheel/_gtensor_wheel.py', 'wheel/tensor-glib.pth', pure: false)
elif get_option('python.purelibdir') == ''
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
