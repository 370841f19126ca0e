// This folder is the package as users of Kubernetes 1.35 and later get it from use.sh. It requires
// nothing, so that their own versions apply.
module schedcheck

go 1.26.0
