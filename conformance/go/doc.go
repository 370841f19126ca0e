// Package schedcheck checks a real scheduler plugin from its own tests: for lost wake-ups, for state
// that leaks or goes stale, and for panics.
//
//	func TestWakeups(t *testing.T) {
//		schedcheck.Run(t, gpufit.Name, gpufit.New,
//			schedcheck.CRDs("testdata/crd.yaml"),
//			schedcheck.Samples("testdata/samples.yaml"))
//	}
//
// The schedcheck program does the search, and has to be on PATH. It starts the test again as a
// child process, and there calls the plugin wherever a scheduler would, from PreEnqueue to PostBind,
// on a fake clock. Each finding is a failing subtest, which names the code that has a part in it.
// Its scenario is kept under testdata/schedcheck, and [Replay] can run it again. The package
// schedcheck/confirm runs it on a real kube-scheduler.
//
// This is bounded testing: it covers the samples, a few changes to them, and the interleavings of
// those with the scheduler. docs/go.md in schedcheck's source tree is the manual.
package schedcheck
