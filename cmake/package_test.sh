#!/usr/bin/env bash
# package_test.sh BUILD: what `cmake --install` and the .deb give runs from an empty folder.
set -euo pipefail
build=$1
source=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix installed >/dev/null
cpack --config "$build/CPackConfig.cmake" -B packed >/dev/null
dpkg -x packed/schedcheck_*.deb unpacked
for library in libicu libyaml-0 libz3; do
  dpkg -f packed/schedcheck_*.deb Depends | grep -q $library
done

expect() {
  local wanted=$1 code=0
  shift
  "$@" >report || code=$?
  ((code == wanted)) || { echo "$* exited with $code" && cat report && exit 1; }
}

for prefix in installed unpacked/usr; do
  program=$scratch/$prefix/bin/schedcheck
  grep -q 'Apache License' "$prefix/share/doc/schedcheck/copyright"
  expect 1 "$program" check "$prefix/share/doc/schedcheck/corpus/examples/shop.yaml" --changes 1 --html page
  grep -q 'function drawTimeline' page
  expect 0 "$program" prove NodeUnschedulable --release ideal
  expect 0 "$program" hunt B12
  expect 0 "$program" conform --adapter "$(printf %q "$program") serve --release ideal" --level queue
  expect 0 "$prefix/bin/kubectl-schedcheck" --version
  grep -qF -- '\-\-write\-known' "$prefix/share/man/man1/schedcheck.1"
  fish --no-config -c "source $prefix/share/fish/vendor_completions.d/schedcheck.fish
    complete -C 'schedcheck check --sar'" | grep -q '^--sarif'
  # shellcheck disable=SC2016
  zsh -fc 'compadd() { print -l -- $@ }; complete() { . $1 }; words=(schedcheck prove --f) CURRENT=3
    PREFIX=--f complete $0' "$(find "$prefix/share/zsh" -name _schedcheck)" | grep -qx -- --fix
  # shellcheck disable=SC2016
  expect 0 bash -c '. "$0"; COMP_WORDS=(schedcheck explain --po) COMP_CWORD=2; _schedcheck
    [[ ${COMPREPLY[*]} == --pod ]]' "$prefix/share/bash-completion/completions/schedcheck"
done

# The image's loader finds every library in the image, and the program runs with those.
python3 -B "$source/cmake/image.py" "$build/schedcheck" image.tar
mkdir root && tar -xOf image.tar layer.tar | tar -xC root
inside=("$(find "$scratch/root" -name 'ld-linux*')" --inhibit-cache --library-path
  "$(find "$scratch/root" -type d -printf '%p:')")
"${inside[@]}" --list root/usr/bin/schedcheck >loaded
grep -q libz3 loaded
if grep '=> /' loaded | grep -v "=> $scratch/root/"; then exit 1; fi
expect 0 "${inside[@]}" root/usr/bin/schedcheck hunt B12
