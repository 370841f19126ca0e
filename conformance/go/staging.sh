#!/usr/bin/env bash
# staging.sh VERSION prints the flags of `go mod edit` that let a module build against that release of
# k8s.io/kubernetes, such as 1.37.3. Kubernetes requires its staging modules at a version that does
# not exist, so each of them has to be replaced by its published one.
set -euo pipefail
version=$1
upstream=$(cd / && GOFLAGS='' go list -m -f '{{.GoMod}}' "k8s.io/kubernetes@v$version")
echo "-replace=k8s.io/kubernetes=k8s.io/kubernetes@v$version"
sed -n "s|^\s*\(\S*\) => \./staging/.*|-replace=\1=\1@v0.${version#1.}|p" "$upstream"
