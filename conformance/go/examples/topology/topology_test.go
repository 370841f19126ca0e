package topology

import (
	"context"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
)

// check runs the plugin with one change.
func check(t *testing.T, f fault, more ...schedcheck.Option) {
	t.Helper()
	factory := func(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		return build(ctx, handle, f)
	}
	schedcheck.Run(t, Name, factory, append([]schedcheck.Option{
		schedcheck.Changes(1),
		schedcheck.Flags("--time-limit", "40"),
		schedcheck.Samples("testdata/samples.yaml"),
	}, more...)...)
}

func TestTheCorrectPluginPasses(t *testing.T) {
	check(t, none)
}

func TestPlantedFaults(t *testing.T) {
	if os.Getenv("PLANTED_FAULTS") != "1" {
		t.Skip("set PLANTED_FAULTS=1 to run this test")
	}
	for _, test := range []struct {
		name     string
		fault    fault
		findings []string
	}{
		{"reliesOnEvents", reliesOnEvents, []string{"no-lost-wakeup:Node_annotated:no_zone_is_large_enough"}},
		{"neverForgets", neverForgets, []string{"plugin-behaves:over-admits"}},
		{"firesOnce", firesOnce, []string{"plugin-behaves:stale-state", "eventually-scheduled:never-placed"}},
		{"ignoresNewNodes", ignoresNewNodes, []string{"no-lost-wakeup:Node_annotated:no_zone_is_large_enough"}},
		{"trustsGeneration", trustsGeneration, []string{"plugin-behaves:over-admits"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := []schedcheck.Option{schedcheck.Known(test.findings...)}
			if test.fault == firesOnce {
				// It never rejects the other pod, so the run would be inconclusive beside its finding.
				options = append(options, schedcheck.Samples("testdata/large.yaml"))
			}
			check(t, test.fault, options...)
		})
	}
}
