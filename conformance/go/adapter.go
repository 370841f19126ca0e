package schedcheck

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"

	"schedcheck/internal/bubble"
	"schedcheck/internal/host"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A Factory creates a plugin. It is the function that you pass to app.WithPlugin. It is called many
// times, and each plugin's context is cancelled before the next plugin is created.
type Factory = func(ctx context.Context, args runtime.Object, handle kube.Handle) (kube.Plugin, error)

// schedulerVariable tells a child process to run as a kube-scheduler instead of as an adapter.
const schedulerVariable = "SCHEDCHECK_AS_SCHEDULER"

// Main turns the program into an adapter for `schedcheck check --adapter`, and does not return. If
// that command names no files, it checks the files of [Samples].
func Main(name string, factory Factory, options ...Option) {
	s := settingsOf(name, factory, options)
	s.runSchedulerIfAsked(os.Args[1:])
	out := os.Stdout
	os.Stdout, os.Args = os.Stderr, os.Args[:1]
	bubble.Main(func(t *testing.T) { s.serve(t, out, "exec "+shellWord(ownProgram(t))) })
}

// runSchedulerIfAsked does not return in the child process that has to be a kube-scheduler.
func (s *settings) runSchedulerIfAsked(args []string) {
	if s.scheduler == nil || os.Getenv(schedulerVariable) == "" {
		return
	}
	factories := map[string]Factory{}
	for _, plugin := range s.plugins {
		factories[plugin.Name] = plugin.Factory
	}
	flag.CommandLine = flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	os.Exit(s.scheduler(factories, args))
}

// serve answers requests from stdin on `out` until stdin ends, and then exits the process. The shell
// command `again` starts this process once more.
func (s *settings) serve(t *testing.T, out *os.File, again string) {
	klog.SetLogger(klog.Logger{})
	plugins := host.New(t, s.plugins)
	err := wire.Serve(os.Stdin, out, func(request wire.Request) (wire.Reply, error) {
		if !request.Has("hello") {
			return plugins.Answer(request)
		}
		files, filesErr := expand(s.files)
		crds, crdsErr := expand(s.crds)
		hello := plugins.Hello()
		hello["files"], hello["crds"], hello["vary"], hello["exclude"] = files, crds, s.vary, s.exclude
		if s.scheduler != nil {
			script := fmt.Sprintf(`cd %s && export %s=1 && %s "$@"`, shellWord(startFolder), schedulerVariable, again)
			hello["scheduler"] = []string{"/bin/sh", "-c", script, "kube-scheduler"}
		}
		return hello, errors.Join(filesErr, crdsErr)
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
