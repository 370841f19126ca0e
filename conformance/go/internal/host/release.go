package host

import (
	"regexp"
	"runtime/debug"

	"k8s.io/component-base/version"
)

// Release returns the version of k8s.io/kubernetes that the program was built with, such as
// "1.37.3". Patches differ in their defects, so the minor release alone is only the fallback.
func Release() string {
	var modules []*debug.Module
	if build, ok := debug.ReadBuildInfo(); ok {
		modules = build.Deps
	}
	return releaseOf(modules, version.DefaultKubeBinaryVersion)
}

// releaseOf takes the version of the module's replacement or, if that is a folder, the version that
// go.mod requires. It ignores a version that is no patch of the minor release, such as a fork's.
func releaseOf(modules []*debug.Module, minor string) string {
	patch := regexp.MustCompile(`^v` + regexp.QuoteMeta(minor) + `\.\d+$`)
	for _, module := range modules {
		if module.Path != "k8s.io/kubernetes" {
			continue
		}
		if module.Replace != nil && module.Replace.Version != "(devel)" {
			module = module.Replace
		}
		if patch.MatchString(module.Version) {
			return module.Version[1:]
		}
	}
	return minor
}
