package quota

import (
	"context"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
)

type options = []schedcheck.Option

var (
	// In these samples, a pending pod can evict a running one.
	samples = schedcheck.Samples("testdata/samples.yaml")
	// In these, two pending pods compete for the quota.
	rivals = schedcheck.Samples("testdata/rivals.yaml")
	// This adds a running pod of another team.
	alien = schedcheck.Samples("testdata/alien.yaml")
)

// check runs the plugin with one change. The exclusions, and the Config that turns
// DefaultPreemption off, only serve to keep the search short.
func check(t *testing.T, f fault, more ...schedcheck.Option) {
	t.Helper()
	factory := func(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		return build(handle, f)
	}
	schedcheck.Run(t, Name, factory, append(options{
		schedcheck.Changes(1),
		schedcheck.Flags("--time-limit", "40"),
		schedcheck.Config("testdata/config.yaml"),
		schedcheck.Exclude("Pod", schedcheck.Creation),
		schedcheck.Exclude("Node", schedcheck.Creation, schedcheck.Update, schedcheck.Deletion),
	}, more...)...)
}

func TestTheCorrectPluginPasses(t *testing.T) {
	check(t, none, samples)
}

func TestPlantedFaults(t *testing.T) {
	if os.Getenv("PLANTED_FAULTS") != "1" {
		t.Skip("set PLANTED_FAULTS=1 to run this test")
	}
	for _, test := range []struct {
		name     string
		fault    fault
		options  options
		findings []string
	}{
		{"unreserveLeaks", unreserveLeaks, options{rivals}, []string{"plugin-behaves:stale-state", "eventually-scheduled:never-placed"}},
		{"unreserveWakesNobody", unreserveWakesNobody, options{rivals}, []string{"no-lost-wakeup:over_quota"}},
		{"noTombstones", noTombstones, options{samples}, []string{"plugin-behaves:panic"}},
		{"ignoresRelabelling", ignoresRelabelling, options{samples}, []string{"plugin-behaves:stale-state", "eventually-scheduled:never-placed"}},
		{"evictsAnyTeam", evictsAnyTeam, options{samples, alien}, []string{"plugin-behaves:evicts-in-vain"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			check(t, test.fault, append(test.options, schedcheck.Known(test.findings...))...)
		})
	}
}
