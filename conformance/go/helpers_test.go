// This file has the fixtures and helpers of the package's tests.

package schedcheck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/kube"
)

const (
	node  = "{apiVersion: v1, kind: Node, metadata: {name: worker}, status: {allocatable: {pods: 9}}}"
	pod   = "{apiVersion: v1, kind: Pod, metadata: {name: job}, spec: {containers: [{name: app, image: app}]}}"
	quota = "{apiVersion: example.com/v1, kind: Quota, metadata: {name: team}, spec: {free: 0}}"

	quotas fwk.EventResource = "quotas.v1.example.com"
)

var full = fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "full")

// A sketch is a plugin whose Filter and registrations are set by each test.
type sketch struct {
	filter func(*v1.Pod, fwk.NodeInfo) *fwk.Status
	events []fwk.ClusterEventWithHint
}

func (*sketch) Name() string { return "Sketch" }

func (s *sketch) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	return s.filter(pod, node)
}

func (s *sketch) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return s.events, nil
}

func on(resource fwk.EventResource, actions fwk.ActionType, queues func(old, new any) (bool, error)) fwk.ClusterEventWithHint {
	event := fwk.ClusterEventWithHint{Event: fwk.ClusterEvent{Resource: resource, ActionType: actions}}
	if queues != nil {
		event.QueueingHintFn = func(_ klog.Logger, _ *v1.Pod, old, new any) (fwk.QueueingHint, error) {
			if yes, err := queues(old, new); yes {
				return fwk.Queue, err
			}
			return fwk.QueueSkip, nil
		}
	}
	return event
}

func factoryOf(build func(kube.Handle) kube.Plugin) Factory {
	return func(_ context.Context, _ runtime.Object, handle kube.Handle) (kube.Plugin, error) {
		return build(handle), nil
	}
}

func free(object any) int64 {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if object == nil {
		return 0
	}
	amount, _, _ := unstructured.NestedInt64(object.(*unstructured.Unstructured).Object, "spec", "free")
	return amount
}

// needingTwo returns a plugin that rejects every pod until some Quota in its lister has spec.free
// >= 2.
func needingTwo(events ...fwk.ClusterEventWithHint) Factory {
	return factoryOf(func(handle kube.Handle) kube.Plugin {
		store := Informer(handle, "Quota", &unstructured.Unstructured{}).GetStore()
		return &sketch{events: append(events, on(fwk.Node, fwk.Add, nil)), filter: func(*v1.Pod, fwk.NodeInfo) *fwk.Status {
			return unless(slices.ContainsFunc(store.List(), func(one any) bool { return free(one) >= 2 }))
		}}
	})
}

func unless(fits bool) *fwk.Status {
	if fits {
		return nil
	}
	return full
}

func written(t *testing.T, documents ...string) string {
	path := filepath.Join(t.TempDir(), "input.yaml")
	if err := os.WriteFile(path, []byte(strings.Join(documents, "\n---\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// run does what Run or Replay does, but returns the report instead of failing the test. In a child
// process that serves a later call, it returns an empty report.
func run(t *testing.T, factory Factory, words []string, options ...Option) report {
	s := settingsOf("Sketch", factory, options)
	adapter := s.adapter(t)
	if adapter == "" {
		return report{}
	}
	return s.invoke(t, append(words, "--adapter", adapter)...)
}

func check(t *testing.T, factory Factory, samples []string, options ...Option) report {
	return run(t, factory, []string{"check"}, append([]Option{Samples(written(t, samples...)), Changes(1)}, options...)...)
}

func (r report) expect(t *testing.T, verdict string, subtests ...string) {
	t.Helper()
	var found []string
	for _, one := range r.Findings {
		found = append(found, one.subtest())
	}
	slices.Sort(found)
	if r.Verdict != verdict || !slices.Equal(found, subtests) {
		t.Fatalf("got %s %q, want %s %q; caveats %q", r.Verdict, found, verdict, subtests, r.Caveats)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
