#!/usr/bin/env bash
# Makes the Go module in the current folder use this copy of the schedcheck package:
#
#   use.sh           for a module that already builds against k8s.io/kubernetes
#   use.sh 1.37.2    for one that does not, or that should build against this version
#
# k8s.io/kubernetes requires its staging modules at a version that does not exist, so each of them
# has to be replaced. It is replaced itself too, or this module's requirement would upgrade a user's
# older version.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

version=${1:-$(go list -m -f '{{or .Replace .}}' k8s.io/kubernetes 2>/dev/null | cut -d' ' -f2 || true)}
version=${version#v}
if [[ ! $version =~ ^1\.3[67]\.[0-9]+$ ]]; then
  echo "use.sh: give a version of Kubernetes 1.36 or 1.37, such as 1.37.2${version:+; $version is none}" >&2
  exit 2
fi

edits=("-replace=k8s.io/kubernetes=k8s.io/kubernetes@v$version")
if [[ $(go mod edit -print | sed -n 's/^module //p') != schedcheck ]]; then
  edits+=(-require=schedcheck@v0.0.0 "-replace=schedcheck=$here")
fi
upstream=$(cd / && GOFLAGS='' go list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
while read -r module _; do
  edits+=("-replace=$module=$module@v0.${version#1.}")
done < <(grep ' => \./staging/' "$upstream")
go mod edit "${edits[@]}"
# With -e, tidy continues past unavailable modules that only the tests of dependencies need.
go mod tidy -e
