#!/usr/bin/env bash
# build_kubernetes.sh VERSION FOLDER [PROGRAM...] builds programs of that release, such as 1.37.3,
# from the Go module k8s.io/kubernetes. The default is the three of a control plane.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
version=$1
folder=$(realpath -m "$2")
programs=("${@:3}")
((${#programs[@]})) || programs=(kube-apiserver kube-scheduler kube-controller-manager)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GOFLAGS='-buildvcs=false -mod=mod'

go mod init kubernetes 2>/dev/null
"$here/../go/staging.sh" "$version" | xargs go mod edit "-require=k8s.io/kubernetes@v$version"

# The binaries choose their feature gates by the version that is stamped into them.
IFS=. read -r major minor _ <<<"$version"
stamp=k8s.io/component-base/version
go build -o "$folder/" \
  -ldflags "-s -w -X $stamp.gitVersion=v$version -X $stamp.gitMajor=$major -X $stamp.gitMinor=$minor" \
  "${programs[@]/#/k8s.io/kubernetes/cmd/}"
