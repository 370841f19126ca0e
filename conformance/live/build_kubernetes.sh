#!/usr/bin/env bash
# build_kubernetes.sh VERSION FOLDER builds kube-apiserver, kube-scheduler and
# kube-controller-manager of that release, such as 1.34.3, from the Go module k8s.io/kubernetes.
set -euo pipefail
version=$1
folder=$(realpath -m "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GOFLAGS='-buildvcs=false -mod=mod' CGO_ENABLED=0

# k8s.io/kubernetes requires its staging modules at a version that does not exist, so each of them
# is replaced by its published one.
go mod init kubernetes 2>/dev/null
upstream=$(go list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
edits=("-require=k8s.io/kubernetes@v$version")
while read -r module _; do
  edits+=("-replace=$module=$module@v0.${version#1.}")
done < <(grep ' => \./staging/' "$upstream")
go mod edit "${edits[@]}"

# The binaries choose their feature gates by the version that is stamped into them.
IFS=. read -r major minor _ <<<"$version"
stamp=k8s.io/component-base/version
go build -o "$folder/" \
  -ldflags "-s -w -X $stamp.gitVersion=v$version -X $stamp.gitMajor=$major -X $stamp.gitMinor=$minor" \
  k8s.io/kubernetes/cmd/kube-{apiserver,scheduler,controller-manager}
