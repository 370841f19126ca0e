package binder

import (
	"context"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
)

type options = []schedcheck.Option

// This change hands the slot to the other pod, which makes a Bind that is under way fail.
var handOver = schedcheck.Vary("Slot", "spec.consumer", "second")

// check runs the plugin with one change. The exclusions only serve to keep the search short.
func check(t *testing.T, f fault, more ...schedcheck.Option) {
	t.Helper()
	factory := func(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		return build(handle, f)
	}
	schedcheck.Run(t, Name, factory, append(options{
		schedcheck.Changes(1),
		schedcheck.Flags("--time-limit", "40"),
		schedcheck.Samples("testdata/samples.yaml"),
		schedcheck.Exclude("Pod", schedcheck.Creation),
		schedcheck.Exclude("Node", schedcheck.Creation, schedcheck.Update, schedcheck.Deletion),
	}, more...)...)
}

func TestTheCorrectPluginPasses(t *testing.T) {
	check(t, none, handOver, schedcheck.Flags("--delays", "2"))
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
		// This fault is not found: a new instance rejects the pod too, so it seems not to fit.
		{"forgetsOwnClaim", forgetsOwnClaim, nil, nil},
		// This fault is found only with Vary, or with two changes.
		{"unreserveKeepsHold", unreserveKeepsHold, options{handOver}, []string{"plugin-behaves:stale-state", "eventually-scheduled:never-placed"}},
		{"postBindKeepsHold", postBindKeepsHold, nil, []string{"plugin-behaves:stale-state", "eventually-scheduled:never-placed"}},
		{"swallowsError", swallowsError, nil, []string{"one-place:nowhere", "room-accounted:still-assumed", "eventually-scheduled:lost"}},
		{"hintIgnoresConsumer", hintIgnoresConsumer, nil, []string{"no-lost-wakeup:Slot_updated:no_open_slot"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.findings == nil {
				t.Skip("schedcheck does not find this fault")
			}
			check(t, test.fault, append(test.options, schedcheck.Known(test.findings...))...)
		})
	}
}
