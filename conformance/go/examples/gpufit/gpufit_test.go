package gpufit

import (
	"testing"

	"schedcheck"
)

var (
	crds    = schedcheck.CRDs("testdata/crd.yaml")
	samples = schedcheck.Samples("testdata/samples.yaml")
)

// Without Known, this test fails.
func TestTheHintLosesAWakeup(t *testing.T) {
	schedcheck.Run(t, Name, New, crds, samples, schedcheck.Known("no-lost-wakeup:GPU_updated:no_GPU_has_room"))
}

func TestTheFixedHintLosesNoWakeup(t *testing.T) {
	schedcheck.Run(t, Name, NewMended, crds, samples)
}
