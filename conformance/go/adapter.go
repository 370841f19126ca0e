package schedcheck

import (
	"context"
	"errors"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

// A Factory creates a plugin. It is the function that you pass to app.WithPlugin. It is called many
// times, and each plugin's context is cancelled before the next plugin is created.
type Factory = func(ctx context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error)

// Main turns the program into an adapter for `schedcheck check --adapter`, and does not return. If
// that command names no files, it checks the files of [Samples].
func Main(name string, factory Factory, options ...Option) {
	out := os.Stdout
	os.Stdout = os.Stderr
	settingsOf(name, factory, options).serve(out)
}

// serve answers requests from stdin on `out` until stdin ends, and then exits the process.
func (s *settings) serve(out *os.File) {
	klog.SetLogger(klog.Logger{})
	plugins := host.New(map[string]host.Plugin{s.name: s.plugin})
	err := wire.Serve(os.Stdin, out, func(request wire.Request) (wire.Reply, error) {
		if !request.Has("hello") {
			return plugins.Answer(request)
		}
		files, filesErr := expand(s.files)
		crds, crdsErr := expand(s.crds)
		hello := plugins.Hello()
		hello["files"], hello["crds"], hello["vary"] = files, crds, s.vary
		return hello, errors.Join(filesErr, crdsErr)
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
