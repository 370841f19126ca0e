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

// A Factory makes a plugin, as for app.WithPlugin. It is called many times, and the context of the
// last plugin is cancelled before the next is made.
type Factory = func(ctx context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error)

// Main makes the program an adapter for `schedcheck check --adapter`, and does not return. The
// samples are checked if the command names no files.
func Main(name string, factory Factory, options ...Option) {
	out := os.Stdout
	os.Stdout = os.Stderr
	settingsOf(name, factory, options).serve(out)
}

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
