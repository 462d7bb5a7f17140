# shellcheck shell=bash
# What examples/run, tests/run and tests/benchmarks/run share. Source it from the project's root.

venv=$PWD/_build/venv

# The packages that build the C library and the program.
library_packages=(
  gcc libc6-dev meson ninja-build pkg-config
  libglib2.0-dev zlib1g-dev libjansson-dev liblapacke libopenblas0
  libpng-dev libtiff-dev libgdk-pixbuf-2.0-dev libcairo2-dev
)
# Those that make it usable from Python.
python_packages=(gobject-introspection libgirepository1.0-dev python3-dev python3-gi python3-venv)
# shellcheck disable=SC2034 # The scripts that source this file use it.
benchmark_packages=(
  "${library_packages[@]}" "${python_packages[@]}" dataset-fashion-mnist libjson-glib-dev
)

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages PACKAGE...
install_packages() {
  local package missing=() as_root=()

  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This isn't Debian or Ubuntu, so nothing is installed for you. If a step below fails,"
    echo "install your system's counterparts of: $*"
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID == 0)); then
    echo "Installing with apt-get: ${missing[*]}"
  elif command -v sudo >/dev/null; then
    echo "Installing with sudo apt-get: ${missing[*]}"
    as_root=(sudo)
  else
    echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get -qq update || echo "Some package lists weren't updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --yes --no-install-recommends "${missing[@]}"
}

# make_venv FOLDER REQUIREMENTS: makes a virtual environment, unless it is up to date.
make_venv() {
  local folder=$1 requirements=$2 python=/usr/bin/python3

  if ! cmp -s "$requirements" "$folder/requirements.txt"; then
    echo "Installing the Python packages of $requirements into $folder"
    # PyGObject comes from the system, and only the system's Python sees it.
    [[ -x $python ]] || python=python3
    "$python" -m venv --clear --system-site-packages "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
      -r "$requirements"
    cp "$requirements" "$folder/requirements.txt"
  fi
}

# Puts the pinned Python tools first on PATH.
use_python_tools() {
  make_venv "$venv" build-aux/requirements.txt
  PATH=$venv/bin:$PATH
}

# build FOLDER MESON_OPTION...
build() {
  local folder=$1
  shift

  if [[ ! -f $folder/build.ninja ]]; then
    meson setup "$folder" "$@"
  elif [[ $(cat "$folder/requested-options" 2>/dev/null) != "$*" ]]; then
    meson setup --reconfigure "$folder" "$@"
  fi
  echo "$*" >"$folder/requested-options"
  ninja -C "$folder"
}

# in_build FOLDER COMMAND...: runs a command here, with the library and bindings of a build.
in_build() {
  meson devenv -C "$1" --workdir "$PWD" "${@:2}"
}
