// Package schedcheck looks for lost wake-ups in a real scheduler plugin, from its own tests.
//
//	func TestWakeups(t *testing.T) {
//		schedcheck.Run(t, gpufit.Name, gpufit.New,
//			schedcheck.CRDs("testdata/crd.yaml"),
//			schedcheck.Samples("testdata/samples.yaml"),
//			schedcheck.Vary("GPU", "status.phase", "Pending", "Running"))
//	}
//
// The search is done by the schedcheck program, which has to be on PATH. It starts the test again
// as a child process, and asks the plugin there what it makes of each cluster that it comes upon.
// Each finding is a failing subtest, with a scenario file that [Replay] runs again.
//
// This is bounded testing: it covers the samples, a few changes to them, and every interleaving of
// those with the scheduler. docs/go.md in schedcheck's source tree is the manual.
package schedcheck
