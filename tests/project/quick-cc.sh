#!/usr/bin/env bash
# A compiler for the tests of installing, which build the library several times in different folders.
# It doesn't optimise, and compiles the same preprocessed text only once.
# Usage: quick-cc.sh CACHE_FOLDER ARGUMENT...
set -euo pipefail

cache=$1
shift
compile=(cc "$@" -O0 -g0)
# Meson's probes have no dependency file, and their warnings matter.
[[ " $* " == *" -MD "* && " $* " == *" -c "* ]] || exec "${compile[@]}"

preprocess=(cc -E -P)
flags=()
while (($# > 0)); do
  case $1 in
    -o) object=$2 && shift ;;
    -c | -O* | -g*) ;;
    -f* | -m* | -std=*) flags+=("$1") ;&
    *) preprocess+=("$1") ;;
  esac
  shift
done
key=$({ echo "${flags[*]}" && "${preprocess[@]}"; } | sha256sum)
kept=$cache/${key%% *}.o

[[ ! -f $kept ]] || exec cp "$kept" "$object"
"${compile[@]}"
cp "$object" "$kept.$$"
mv "$kept.$$" "$kept"
