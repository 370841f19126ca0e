#!/usr/bin/env bash
# Makes the Go module in the current folder use this copy of the schedcheck package:
#
#   use.sh           for a module that already builds against Kubernetes; its pins stay as they are
#   use.sh 1.37.3    for one that does not, or that should build against this version instead
#
# The module is pointed to a folder under modules/, whose go.mod requires nothing. Pointing it here
# would upgrade each of its dependencies to the version that this folder's go.mod has.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# selected MODULE prints the version that the build uses, or nothing if the module has none.
selected() { go list -m -f '{{(or .Replace .).Version}}' "$1" 2>/dev/null | grep -v '^v0\.0\.0$' || true; }

version=${1:-}
for module in kubernetes kube-scheduler api; do
  version=${version:-$(selected "k8s.io/$module")}
done
version=${version#v}
version=${version/#0./1.}
if [[ ! $version =~ ^1\.3[4567]\.[0-9]+$ ]]; then
  echo "use.sh: give a version of Kubernetes 1.34 to 1.37, such as 1.37.3${version:+; $version is none}" >&2
  exit 2
fi

edits=()
replacements=$("$here/staging.sh" "$version")
pins=$(go mod edit -print)
for edit in $replacements; do
  module=$(cut -d= -f2 <<<"$edit")
  # Without a version, only what the module lacks is added.
  if [[ -n ${1:-} ]] || ! grep -Eq "(^|\s)$module (\S+ )?=>|(^|\s)$module v[01]\.[1-9]" <<<"$pins"; then
    edits+=("$edit")
  fi
done
grep -Eq '(^|\s)k8s\.io/kubernetes v[0-9.]+( //.*)?$' <<<"$(grep -v '=>' <<<"$pins")" ||
  edits+=("-require=k8s.io/kubernetes@v$version")
if [[ $(sed -n 's/^module //p' <<<"$pins") != schedcheck ]]; then
  folder=$here/modules/${version%.*}
  [[ -d $folder ]] || folder=$here/modules/newer
  edits+=(-require=schedcheck@v0.0.0 "-replace=schedcheck=$folder")
fi
go mod edit "${edits[@]}"
# With -e, tidy continues past unavailable modules that only the tests of dependencies need.
go mod tidy -e
