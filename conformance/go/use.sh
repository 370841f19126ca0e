#!/usr/bin/env bash
# Makes the Go module in the current folder use this copy of the schedcheck package:
#
#   use.sh           for a module that already builds against k8s.io/kubernetes
#   use.sh 1.37.3    for one that does not, or that should build against this version
#
# k8s.io/kubernetes is replaced along with its staging modules, or this module's requirement would
# upgrade a user's older version.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

version=${1:-$(go list -m -f '{{or .Replace .}}' k8s.io/kubernetes 2>/dev/null | cut -d' ' -f2 || true)}
version=${version#v}
if [[ ! $version =~ ^1\.3[567]\.[0-9]+$ ]]; then
  echo "use.sh: give a version of Kubernetes 1.35, 1.36 or 1.37, such as 1.37.3${version:+; $version is none}" >&2
  exit 2
fi

replacements=$("$here/staging.sh" "$version")
mapfile -t edits <<<"$replacements"
if [[ $(go mod edit -print | sed -n 's/^module //p') != schedcheck ]]; then
  edits+=(-require=schedcheck@v0.0.0 "-replace=schedcheck=$here")
fi
go mod edit "${edits[@]}"
# With -e, tidy continues past unavailable modules that only the tests of dependencies need.
go mod tidy -e
