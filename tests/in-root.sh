#!/usr/bin/env bash
# What tests/distributions runs in each root: builds the library, installs it under /usr/local, and
# tests it there. The checkout is /source, which is read-only; /build is kept between runs.
# Usage: tests/in-root.sh SYSTEM
set -euo pipefail

source tests/steps.sh
system=$1
reports=/reports
venv=/opt/venv
options=(-Doptimization=0 -Ddebug=false -Dsimd=disabled -Dwerror=true)
ruby_packages=(ruby ruby-gobject-introspection ruby-gio2 ruby-test-unit)
export PYTHONDONTWRITEBYTECODE=1 G_DEBUG=fatal-criticals

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
  local output

  output=$("$@" 2>&1) && return
  grep -v '^\[[0-9]*/[0-9]*\]' <<<"$output"
  return 1
}

has_ruby_gnome() {
  [[ -n $(apt-cache madison ruby-gio2) ]]
}

prepare() {
  quietly install_packages "${library_packages[@]}" "${python_packages[@]}" \
    ccache gjs libjson-glib-dev locales python3-cairo valac
  if has_ruby_gnome; then
    quietly install_packages "${ruby_packages[@]}"
  fi
  use_python_tools
  # Debian 12's pip can't give the build more than one option.
  pip install --quiet --disable-pip-version-check 'pip>=23.1'
  dpkg-query --show --showformat='${Package} ${Version}\n' gcc meson libglib2.0-dev \
    gobject-introspection libpng-dev libtiff-dev libgdk-pixbuf-2.0-dev python3 python3-gi gjs \
    libjansson-dev libcairo2-dev valac ruby-gio2 2>/dev/null || true
}

# This comes before Meson's installation, which could hide a file that the wheel lacks.
test_pip() {
  local python=$work/pip/bin/python

  mkdir -p /build/objects
  /usr/bin/python3 -m venv --system-site-packages --without-pip "$work/pip" &&
    CC="/source/tests/project/quick-cc.sh /build/objects" quietly pip --python "$python" install \
      -Cbuild-dir=/build/wheel "${options[@]/#/-Csetup-args=}" /source &&
    "$python" -c 'import gi, gtensor
assert gi.__file__.startswith("/usr/lib/"), "pip replaced the PyGObject of the system"
assert gtensor.sum(gtensor.asarray([1, 2])).item() == 3'
}

install_library() {
  quietly build /build/meson "${options[@]}" "${all_features[@]}" -Dexamples=enabled
  quietly meson install -C /build/meson --no-rebuild
  ldconfig
  # Under /usr/local, doc/install.md asks for no other variable.
  GI_TYPELIB_PATH=$(pkg-config --variable=libdir tensor-glib)/girepository-1.0
  export GI_TYPELIB_PATH
}

# Makes a tree with the tests and the examples, but none of the library's sources.
copy_tests() {
  cp -r tests examples pyproject.toml "$work"
  mkdir -p "$work/tensor-glib/bindings"
  # JavaScript imports the module by its path in the checkout.
  ln -s /usr/local/share/tensor-glib-1.0/js "$work/tensor-glib/bindings/js"
  make_locale "$work"
}

compile() {
  local flags

  if [[ $1 == *.vala ]]; then
    quietly valac --pkg=tensor-glib --pkg=gio-2.0 -X -w -X -lm "$1" -o "$2"
  else
    read -ra flags < <(pkg-config --cflags --libs tensor-glib)
    cc -D_GNU_SOURCE "$1" -o "$2" "${flags[@]}" -lm
  fi
}

compile_and_run() {
  compile "$1" program && LOCPATH=$work/tests/locale ./program --tap --keep-going
}

# run_tap NAME COMMAND...: keeps a test program's TAP for count-results.py, and shows what is amiss.
run_tap() {
  local status=0

  "${@:2}" >"$reports/$1.tap" || status=$?
  if ((status == 0)); then
    grep '# SKIP' "$reports/$1.tap" || true
  else
    grep -v '^ok ' "$reports/$1.tap"
  fi
  return "$status"
}

# name_of FILE: the step's name, such as trixie-js-idioms for tests/js/test-idioms.js.
name_of() {
  local name=${1#tests/}

  name=${name/\/test/}
  echo "$system-${name%.*}"
}

tap_step() {
  step "$1" run_tap "$@"
}

python_step() {
  step "$system-$1" python -m pytest --quiet --junitxml="$reports/$system-$1.xml" "${@:2}"
}

test_bindings() {
  local file

  for file in tests/c/test-*.c tests/vala/test-*.vala; do
    # A C test with other headers of ours needs the library's objects, or its private headers.
    grep '^#include "' "$file" | grep -qv '"support.h"' ||
      tap_step "$(name_of "$file")" compile_and_run "$file"
  done
  for file in tests/js/test-*.js; do
    tap_step "$(name_of "$file")" gjs -m "$file"
  done
  for file in tests/ruby/test-*.rb; do
    if has_ruby_gnome; then
      step "$(name_of "$file")" quietly ruby "$file"
    else
      skip "$(name_of "$file")" "$system has no Ruby-GNOME"
    fi
  done
  python_step python tests/python
  # Some of these run the build's program, and its spy on system calls.
  GTENSOR_BUILD_DIR=/build/meson python_step files tests/files
}

test_examples() {
  local test=tests/project/test_examples.py::test_training_at_another_thread_count without_ruby=()

  compile examples/c/train.c examples/train-c
  compile examples/vala/train.vala examples/train-vala
  if ! has_ruby_gnome; then
    skip "$system-training-ruby" "$system has no Ruby-GNOME"
    without_ruby=(--deselect="${test}[ruby]")
  fi
  GTENSOR_BUILD_DIR=$work python_step training "$test" "${without_ruby[@]}"
}

work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
prepare
step "$system-pip" test_pip
install_library
copy_tests
cd "$work"
test_bindings
test_examples
