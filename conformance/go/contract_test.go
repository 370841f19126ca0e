// These tests cover plugins that violate the plugin contract, and how `go test` shows failures.

package schedcheck

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/util"

	"schedcheck/internal/kube"
)

// beforeFilter returns a correct plugin whose Filter first calls `act`, and returns its status if
// there is one.
func beforeFilter(act func(kube.Handle, fwk.NodeInfo) *fwk.Status) Factory {
	return func(ctx context.Context, _ runtime.Object, handle kube.Handle) (kube.Plugin, error) {
		plugin, err := needingTwo(on(quotas, fwk.All, nil))(ctx, nil, handle)
		filter := plugin.(*sketch).filter
		plugin.(*sketch).filter = func(pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
			if status := act(handle, node); status != nil {
				return status
			}
			return filter(pod, node)
		}
		return plugin, err
	}
}

func (r report) finding(t *testing.T, subtest string) finding {
	t.Helper()
	at := slices.IndexFunc(r.Findings, func(one finding) bool { return one.subtest() == subtest })
	if at < 0 {
		t.Fatalf("no %s in %+v", subtest, r)
	}
	return r.Findings[at]
}

func panicIfCordoned(node fwk.NodeInfo) {
	if node.Node().Spec.Unschedulable {
		panic("a cordon")
	}
}

func TestAPanicComesWithItsStackAndItsInput(t *testing.T) {
	r := check(t, beforeFilter(func(_ kube.Handle, node fwk.NodeInfo) *fwk.Status {
		panicIfCordoned(node)
		return nil
	}), withQuota)
	r.expect(t, "violated", "plugin-behaves:panic")
	expectText(t, r.Findings[0].text(""), "a cordon", "panicIfCordoned", `"unschedulable":true`)
}

func TestAPanicThatCrashesTheProcessComesWithItsStackAndItsInput(t *testing.T) {
	r := check(t, beforeFilter(func(_ kube.Handle, node fwk.NodeInfo) *fwk.Status {
		go panicIfCordoned(node)
		return nil
	}), withQuota)
	r.expect(t, "violated", "plugin-behaves:panic")
	expectText(t, r.Findings[0].text(""), "a cordon", "panicIfCordoned", `"unschedulable":true`)
}

func TestAPluginThatHangsOrExitsIsInconclusive(t *testing.T) {
	for cause, act := range map[string]func(){"did not answer": func() { _, _ = os.Stdin.Read(make([]byte, 1)) }, "exited with 7": func() { os.Exit(7) }} {
		t.Run(cause, func(t *testing.T) {
			r := check(t, beforeFilter(func(kube.Handle, fwk.NodeInfo) *fwk.Status {
				act()
				return nil
			}), withQuota, Flags("--timeout", "5"))
			r.expect(t, "inconclusive")
			expectText(t, strings.Join(r.Caveats, "\n"), cause)
		})
	}
}

func TestANondeterministicFilterIsReported(t *testing.T) {
	calls := 0
	check(t, beforeFilter(func(kube.Handle, fwk.NodeInfo) *fwk.Status {
		calls++
		return unless(calls%7 != 0)
	}), withQuota).finding(t, "plugin-behaves:two-answers")
}

func TestACacheThatMissesUpdatesIsReported(t *testing.T) {
	r := check(t, factoryOf(func(handle kube.Handle) kube.Plugin {
		var most int64
		_, _ = Informer(handle, "Quota", &unstructured.Unstructured{}).AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: func(object any) { most = max(most, free(object)) },
		})
		return &sketch{filter: func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return unless(most >= 2) }}
	}), withQuota)
	expectText(t, r.finding(t, "plugin-behaves:stale-state").Summary, "Sketch still rejects Pod/job on worker")
}

func TestAHintThatExpectsATypedObjectIsReported(t *testing.T) {
	typed := on(quotas, fwk.Add|fwk.Update, func(old, new any) (bool, error) {
		_, _, err := util.As[*metav1.PartialObjectMetadata](old, new)
		return err != nil, err
	})
	r := check(t, needingTwo(typed), withQuota)
	r.expect(t, "violated", "plugin-behaves:hint-fails")
	expectText(t, r.Findings[0].Summary, "*unstructured.Unstructured")
}

func TestAWriteToAnUnknownKindIsInconclusive(t *testing.T) {
	r := check(t, beforeFilter(func(handle kube.Handle, _ fwk.NodeInfo) *fwk.Status {
		_ = handle.ClientSet().CoreV1().Secrets("default").Delete(context.Background(), "key", metav1.DeleteOptions{})
		return nil
	}), withQuota)
	r.expect(t, "inconclusive")
	expectText(t, strings.Join(r.Caveats, "\n"), "it writes to secrets")
}

// TestAsAUserSeesIt runs the subtests of TestUser in a child process, since they have to fail, and
// checks their output.
func TestAsAUserSeesIt(t *testing.T) {
	for _, one := range []struct {
		pattern, path string
		texts         []string
	}{
		{"TestUser/finding", os.Getenv("PATH"), []string{"--- FAIL: TestUser/finding/no-lost-wakeup:Quota_updated:full", "now fits worker",
			"helpers_test.go:", "Sketch.Filter rejects the pod", "Scenario: testdata/schedcheck/TestUser/finding/no-lost-wakeup-Quota_updated-full.json"}},
		{"TestUser/finding/none", os.Getenv("PATH"), []string{"--- FAIL: TestUser/finding"}},
		{"TestUser/stale", os.Getenv("PATH"), []string{"gone is listed as known, but was not found"}},
		{"TestUser/vacuous", os.Getenv("PATH"), []string{"inconclusive: no change resolved"}},
		{"TestUser/typo", os.Getenv("PATH"), []string{"cannot vary spec.free of 'Qouta'"}},
		{"TestUser/missing", os.Getenv("PATH"), []string{"no-such.yaml"}},
		{"TestUser/finding", "", []string{"schedcheck is not on PATH. Run `./dev build`"}},
	} {
		command := exec.Command(ownProgram(t), "-test.run", one.pattern)
		command.Dir = t.TempDir()
		command.Env = append(os.Environ(), "AS_A_USER=1", "PATH="+one.path, "TMPDIR="+t.TempDir())
		output, err := command.CombinedOutput()
		if err == nil {
			t.Errorf("%s passes", one.pattern)
		}
		expectText(t, string(output), one.texts...)
	}
}

// TestUser fails on purpose if AS_A_USER is set. Otherwise each subtest checks a correct plugin.
func TestUser(t *testing.T) {
	correct := needingTwo(on(quotas, fwk.All, nil))
	for name, one := range map[string]struct {
		factory Factory
		option  Option
	}{
		"finding": {needingTwo(on(quotas, fwk.Add, nil)), Known()},
		"stale":   {correct, Known("gone")},
		"vacuous": {byProvider(), Known()},
		"typo":    {correct, Vary("Qouta", "spec.free", 2)},
		"missing": {correct, Samples("no-such.yaml")},
	} {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("AS_A_USER") == "" {
				one.factory, one.option = correct, Changes(1)
			}
			Run(t, "Sketch", one.factory, Samples(written(t, withQuota...)), Changes(1), one.option)
		})
	}
}
