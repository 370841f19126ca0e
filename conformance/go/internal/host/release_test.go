package host

import (
	"runtime/debug"
	"testing"
)

func TestTheReleaseIsThePatchThatWasBuilt(t *testing.T) {
	for _, one := range []struct{ required, replacement, want string }{
		{"v1.36.8", "", "1.36.8"},
		{"v1.37.3", "v1.36.2", "1.36.2"},
		{"v1.36.4", "(devel)", "1.36.4"},
		{"v1.37.3", "(devel)", "1.36"},
		{"v1.36.4", "v1.36.5-fork.1", "1.36"},
	} {
		module := &debug.Module{Path: "k8s.io/kubernetes", Version: one.required}
		if one.replacement != "" {
			module.Replace = &debug.Module{Version: one.replacement}
		}
		if got := releaseOf([]*debug.Module{{Path: "other", Version: "v1.36.0"}, module}, "1.36"); got != one.want {
			t.Errorf("%+v: got %s", one, got)
		}
	}
}
