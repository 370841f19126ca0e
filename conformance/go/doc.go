// Package schedcheck looks for lost wake-ups in a real scheduler plugin, from its own tests.
//
//	func TestWakeups(t *testing.T) {
//		schedcheck.Run(t, gpufit.Name, gpufit.New,
//			schedcheck.CRDs("testdata/crd.yaml"),
//			schedcheck.Samples("testdata/samples.yaml"),
//			schedcheck.Vary("GPU", "status.phase", "Pending", "Running"))
//	}
//
// The schedcheck program does the search, and has to be on PATH. It starts the test again as a
// child process, and calls the plugin there on each cluster that the search reaches. Each finding
// is a failing subtest, with a scenario file that [Replay] can run again.
//
// This is bounded testing: it covers the samples, a few changes to them, and every interleaving of
// those with the scheduler. docs/go.md in schedcheck's source tree is the manual.
package schedcheck
