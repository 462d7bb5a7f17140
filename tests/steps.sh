# shellcheck shell=bash disable=SC2154
# What the scripts of this folder share. Source it from the project's root, and
# set `folder` to the build's and `reports` to where the steps leave their results.

source build-aux/setup.sh
unset GTENSOR_CPU

# shellcheck disable=SC2034 # The scripts that source this file use it.
all_features=(
  -Dintrospection=enabled -Dvapi=enabled -Dlapack=enabled -Dgdk_pixbuf=enabled
  -Dpython=enabled -Dlibpng=enabled -Dlibtiff=enabled -Dtests=enabled
)

install_test_packages() {
  install_packages "${benchmark_packages[@]}" \
    dataset-fashion-mnist locales gtk-doc-tools docbook-xml docbook-xsl \
    git xz-utils python3-cairo gir1.2-gtk-4.0 librsvg2-common xvfb \
    gjs node-typescript valac ruby ruby-gobject-introspection ruby-gio2 ruby-test-unit \
    pocl-opencl-icd ocl-icd-libopencl1 libclblast1 \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
    clang libclang-rt-dev clang-format clang-tidy eslint rubocop shellcheck
}

clear_reports() {
  rm -rf "$reports"
  mkdir -p "$reports"
}

# make_locale FOLDER: makes one with a decimal comma, where tests/meson.build has LOCPATH point.
make_locale() {
  mkdir -p "$1/tests/locale"
  localedef --inputfile=de_DE --charmap=UTF-8 "$1/tests/locale/de_DE.UTF-8"
}

# step NAME COMMAND...: runs a command, and leaves its exit status for count-results.py.
step() {
  local status=0 start=$SECONDS

  printf '\n== %s\n' "$1"
  "${@:2}" || status=$?
  echo "$status" >"$reports/$1.status"
  echo "($((SECONDS - start)) s)"
}

# skip NAME REASON: counts as a skipped test, and says so.
skip() {
  printf '\n== %s: NOT RUN, since %s\n' "$1" "$2"
  echo 0 >"$reports/$1.status"
  echo "<testsuite><testcase name='$1'><skipped/></testcase></testsuite>" >"$reports/$1.xml"
}

# meson_step NAME FOLDER ARGUMENT...
meson_step() {
  local log=$2/meson-logs/testlog.junit.xml

  rm -f "$log"
  step "$1" meson test -C "$2" --no-rebuild --print-errorlogs "${@:3}"
  cp "$log" "$reports/$1.xml" || echo 1 >"$reports/$1.status"
}

# pytest_step NAME ARGUMENT...
pytest_step() {
  step "$1" in_build "$folder" python -m pytest --quiet --junitxml="$reports/$1.xml" "${@:2}"
}

instruction_set() {
  in_build "$folder" python -c 'import gi
gi.require_version("GTensor", "1.0")
from gi.repository import GTensor
print(GTensor.get_instruction_set())'
}

numerics_steps() {
  local name chosen

  for name in baseline avx2 avx512 neon; do
    chosen=$(GTENSOR_CPU=$name instruction_set)
    if [[ $chosen == "$name" ]]; then
      GTENSOR_CPU=$name pytest_step "numerics-$name" tests/numerics
    else
      skip "numerics-$name" "this CPU lacks those instructions"
    fi
  done
}
