#!/usr/bin/env bash
# package_test.sh BUILD: what `cmake --install` and the .deb give runs from an empty folder.
set -euo pipefail
build=$1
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
done
