// Package confirm runs schedcheck's findings on a real kube-scheduler that has your plugins in it.
//
//	schedcheck.Run(t, Name, New, schedcheck.Samples("testdata/samples.yaml"), confirm.OnRealScheduler())
//
// It is a package of its own because it links all of kube-scheduler into the test binary.
package confirm

import (
	"k8s.io/component-base/cli"
	"k8s.io/kubernetes/cmd/kube-scheduler/app"

	"schedcheck"
)

// OnRealScheduler makes the test binary also serve as a kube-scheduler. Each finding that needs no
// race is run on it, against an API server of its own, and says whether it reproduced. The programs
// kube-apiserver and etcd have to be on PATH, or be named by the flags --kube-bin and --etcd.
func OnRealScheduler() schedcheck.Option {
	return schedcheck.Scheduler(func(plugins map[string]schedcheck.Factory, args []string) int {
		var options []app.Option
		for name, factory := range plugins {
			options = append(options, app.WithPlugin(name, factory))
		}
		command := app.NewSchedulerCommand(options...)
		command.SetArgs(args)
		return cli.Run(command)
	})
}
