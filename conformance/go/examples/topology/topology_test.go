package topology

import (
	"context"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
)

type options = []schedcheck.Option

// The plugin parses this annotation, so probing cannot guess its other values.
var otherZones = schedcheck.Vary("Node", "metadata.annotations[example.com/numa-zones]", "2,2", "8,8")

// check runs the plugin with one change.
func check(t *testing.T, f fault, more ...schedcheck.Option) {
	t.Helper()
	factory := func(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		return build(ctx, handle, f)
	}
	schedcheck.Run(t, Name, factory, append(options{
		schedcheck.Changes(1),
		schedcheck.Flags("--time-limit", "40"),
		schedcheck.Samples("testdata/samples.yaml"),
	}, more...)...)
}

func TestTheCorrectPluginPasses(t *testing.T) {
	check(t, none, otherZones)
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
		{"reliesOnEvents", reliesOnEvents, nil, []string{"no-lost-wakeup:Node_annotated:no_zone_is_large_enough"}},
		// Without Vary, this run has the same finding but is also inconclusive.
		{"neverForgets", neverForgets, options{otherZones}, []string{"plugin-behaves:over-admits"}},
		// This fault is not found: the run fails as inconclusive, with no finding.
		{"firesOnce", firesOnce, nil, nil},
		{"ignoresNewNodes", ignoresNewNodes, nil, []string{"no-lost-wakeup:Node_annotated:no_zone_is_large_enough"}},
		// This fault is found only with Vary.
		{"trustsGeneration", trustsGeneration, options{otherZones}, []string{"plugin-behaves:over-admits"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.findings == nil {
				t.Skip("schedcheck does not find this fault")
			}
			check(t, test.fault, append(test.options, schedcheck.Known(test.findings...))...)
		})
	}
}
