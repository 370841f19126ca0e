// These tests follow plugins that keep state through the binding cycle, and through time.

package schedcheck

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/kube"
)

var twoPods = []string{node, pod, strings.Replace(pod, "job", "mate", 1)}

// A seat has room for one pod. It is taken at Reserve, recorded on the pod at Bind, and freed by
// Unreserve and by the pod's deletion.
type seat struct {
	sketch
	handle  kube.Handle
	fault   string
	holders map[types.UID]bool
	// rejected has no part in any answer, but the handler activates these pods.
	rejected map[string]*v1.Pod
}

func seatWith(fault string) Factory {
	return factoryOf(func(handle kube.Handle) kube.Plugin {
		s := &seat{handle: handle, fault: fault, holders: map[types.UID]bool{}, rejected: map[string]*v1.Pod{}}
		s.events = []fwk.ClusterEventWithHint{on(fwk.Pod, fwk.Delete, nil), on(fwk.Node, fwk.Add, nil)}
		s.filter = func(pod *v1.Pod, _ fwk.NodeInfo) *fwk.Status {
			if len(s.holders) > 0 {
				s.rejected[pod.Name] = &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
			}
			return unless(len(s.holders) == 0)
		}
		_, _ = handle.SharedInformerFactory().Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: s.seen, UpdateFunc: func(_, new any) { s.seen(new) }, DeleteFunc: s.gone,
		})
		return s
	})
}

func (s *seat) seen(object any) {
	if pod := object.(*v1.Pod); pod.Annotations["seat"] != "" && pod.Spec.NodeName != "" {
		s.holders[pod.UID] = true
	}
}

func (s *seat) gone(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok && s.fault != "tombstone" {
		object = tombstone.Obj
	}
	delete(s.holders, object.(*v1.Pod).UID)
	s.handle.Activate(klog.Background(), maps.Clone(s.rejected))
	clear(s.rejected)
}

func (s *seat) Reserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) *fwk.Status {
	s.holders[pod.UID] = true
	return nil
}

func (s *seat) Unreserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	if s.fault != "leaks" {
		delete(s.holders, pod.UID)
	}
}

func (s *seat) Bind(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	binding := &v1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID, Annotations: map[string]string{"seat": "taken"}},
		Target:     v1.ObjectReference{Kind: "Node", Name: node},
	}
	if s.fault == "not-recorded" {
		binding.Annotations = nil
	}
	err := s.handle.ClientSet().CoreV1().Pods(pod.Namespace).Bind(ctx, binding, metav1.CreateOptions{})
	if s.fault == "ignores-error" {
		return nil
	}
	return fwk.AsStatus(err)
}

func (s *seat) PostBind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	if s.fault == "frees-at-post-bind" {
		delete(s.holders, pod.UID)
	}
}

var fewDelays = Flags("--delays", "1")

func TestACorrectLedgerHoldsWithoutAHook(t *testing.T) {
	r := check(t, seatWith(""), twoPods, fewDelays, Exclude("Pod", "metadata.annotations"))
	r.expect(t, "holds")
	if r.Bounds.Delays == nil || *r.Bounds.Delays != 1 {
		t.Errorf("the bound on delays is not stated: %+v", r.Bounds)
	}
}

func TestEachFaultOfALedgerIsFound(t *testing.T) {
	for fault, want := range map[string]struct{ subtest, text string }{
		"leaks":              {"plugin-behaves:stale-state", "Sketch.Unreserve has run before that"},
		"tombstone":          {"plugin-behaves:panic", "(tombstone)"},
		"not-recorded":       {"plugin-behaves:stale-state", "is bound to worker"},
		"ignores-error":      {"room-accounted:still-assumed", "(fails)"},
		"frees-at-post-bind": {"plugin-behaves:over-admits", "Sketch.Filter accepts the pod"},
	} {
		t.Run(fault, func(t *testing.T) {
			r := check(t, seatWith(fault), twoPods, fewDelays, Exclude("Pod", "metadata.annotations"))
			expectText(t, r.finding(t, want.subtest).text(""), want.text)
		})
	}
}

func TestTheScenarioOfALeakFailsUntilItIsFixed(t *testing.T) {
	out := t.TempDir()
	check(t, seatWith("leaks"), []string{node, pod}, Flags("--out", out))
	replay := []string{"replay", filepath.Join(out, "plugin-behaves-1.json")}
	broken, fixed := run(t, seatWith("leaks"), replay), run(t, seatWith(""), replay)
	broken.expect(t, "violated")
	fixed.expect(t, "holds")
}

// A pair makes the first pod wait at Permit, and admits the second. It allows the waiting pod only
// if `allows` is set.
type pair struct {
	sketch
	handle kube.Handle
	allows bool
	count  int
}

func (p *pair) Permit(context.Context, fwk.CycleState, *v1.Pod, string) (*fwk.Status, time.Duration) {
	if p.count = min(p.count+1, 2); p.count < 2 {
		return fwk.NewStatus(fwk.Wait), time.Minute
	}
	if p.allows {
		p.handle.IterateOverWaitingPods(func(other kube.WaitingPod) { other.Allow(p.Name()) })
	}
	return nil, 0
}

func TestAPermitThatNeverAllowsAWaitingPodIsAFinding(t *testing.T) {
	for name, allows := range map[string]bool{"allows": true, "forgets": false} {
		t.Run(name, func(t *testing.T) {
			r := check(t, factoryOf(func(handle kube.Handle) kube.Plugin {
				return &pair{sketch{filter: func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return nil }}, handle, allows, 0}
			}), twoPods, Changes(0), fewDelays)
			if slices.ContainsFunc(r.Findings, func(one finding) bool { return one.Rule == "never-allowed" }) == allows {
				t.Errorf("got %+v", r.Findings)
			}
		})
	}
}

// A penalty keeps a pod out for a minute after a failed attempt. It counts its calls, which makes
// every state a new one unless that field is left out.
type penalty struct {
	sketch
	handle    kube.Handle
	activates bool
	isOut     bool
	calls     int
}

func (p *penalty) PostFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, nodes kube.NodeToStatusReader) (*kube.PostFilterResult, *fwk.Status) {
	if p.calls++; !p.isOut && nodes.Get("worker").Plugin() == "NodeUnschedulable" {
		p.isOut = true
		time.AfterFunc(time.Minute, func() {
			if p.isOut = false; p.activates {
				p.handle.Activate(klog.Background(), map[string]*v1.Pod{"": pod})
			}
		})
	}
	return nil, fwk.NewStatus(fwk.Unschedulable)
}

func penaltyThat(activates bool) Factory {
	return factoryOf(func(handle kube.Handle) kube.Plugin {
		p := &penalty{handle: handle, activates: activates}
		p.events = []fwk.ClusterEventWithHint{on(fwk.Node, fwk.Add, nil)}
		p.filter = func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return unless(!p.isOut) }
		return p
	})
}

var cordoned = []string{strings.Replace(node, "status:", "spec: {unschedulable: true}, status:", 1), pod}

func TestATimerThatActivatesNoPodLosesAWakeup(t *testing.T) {
	r := check(t, penaltyThat(false), cordoned, Exclude("Pod", Creation))
	if len(r.Findings) == 0 || r.Findings[0].Property != "no-lost-wakeup" || r.Findings[0].Rule != "full" {
		t.Fatalf("got %+v", r)
	}
	expectText(t, strings.Join(r.Remarks, "\n"), "calls", "only ever grows")
}

func TestATimerThatActivatesThePodLosesNone(t *testing.T) {
	r := check(t, penaltyThat(true), cordoned, Exclude("Pod", Creation), StateOf(func(p kube.Plugin) any { return p.(*penalty).isOut }))
	if len(r.Findings) > 0 || !r.Stats.Complete || strings.Contains(strings.Join(r.Remarks, "\n"), "only ever grows") {
		t.Errorf("got %+v", r)
	}
}

func TestADeadlineInAnObjectIsInconclusive(t *testing.T) {
	reserved := strings.Replace(node, "name: worker", "name: worker, annotations: {until: '2031-05-01T00:00:00Z'}", 1)
	r := check(t, factoryOf(func(kube.Handle) kube.Plugin {
		return &sketch{
			events: []fwk.ClusterEventWithHint{on(fwk.Node, fwk.Add|fwk.UpdateNodeAnnotation, nil)},
			filter: func(_ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
				until, _ := time.Parse(time.RFC3339, node.Node().Annotations["until"])
				return unless(time.Now().After(until))
			},
		}
	}), []string{reserved, pod})
	r.expect(t, "inconclusive")
	expectText(t, strings.Join(r.Caveats, "\n"), "depend on the date")
}

func TestASlowTimerIsInconclusiveOnlyIfItChangesAnAnswer(t *testing.T) {
	for verdict, forgets := range map[string]bool{"inconclusive": true, "holds": false} {
		t.Run(verdict, func(t *testing.T) {
			r := check(t, func(ctx context.Context, args runtime.Object, handle kube.Handle) (kube.Plugin, error) {
				plugin, err := seatWith("")(ctx, args, handle)
				time.AfterFunc(time.Hour, func() {
					if forgets {
						clear(plugin.(*seat).holders)
					}
				})
				return plugin, err
			}, twoPods, Flags("--delays", "0"), Exclude("Pod", "metadata.annotations"))
			r.expect(t, verdict)
		})
	}
}

// A census reads the nodes' labels once, a second after it has started.
type census struct {
	sketch
	open map[string]bool
}

func TestACacheThatIsFilledOnlyOnceIsStale(t *testing.T) {
	open := strings.Replace(node, "name: worker", "name: worker, labels: {gate: open}", 1)
	r := check(t, factoryOf(func(handle kube.Handle) kube.Plugin {
		c := &census{open: map[string]bool{}}
		c.events = []fwk.ClusterEventWithHint{on(fwk.Node, fwk.All, nil)}
		c.filter = func(_ *v1.Pod, node fwk.NodeInfo) *fwk.Status { return unless(c.open[node.Node().Name]) }
		nodes := handle.SharedInformerFactory().Core().V1().Nodes().Lister()
		time.AfterFunc(time.Second, func() {
			all, _ := nodes.List(labels.SelectorFromSet(labels.Set{"gate": "open"}))
			for _, one := range all {
				c.open[one.Name] = true
			}
		})
		return c
	}), []string{open, pod})
	expectText(t, r.finding(t, "plugin-behaves:stale-state").text(""), "a new instance would accept it")
}

// A turnstile refuses the pod "job" at Permit, after the other plugins have reserved for it.
type turnstile struct{}

func (turnstile) Name() string { return "Turnstile" }

func (turnstile) Permit(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) (*fwk.Status, time.Duration) {
	return unless(pod.Name != "job"), 0
}

func TestASecondPluginBringsOutTheLeakOfTheFirst(t *testing.T) {
	second := With("Turnstile", factoryOf(func(kube.Handle) kube.Plugin { return turnstile{} }))
	alone := check(t, seatWith("leaks"), twoPods, Changes(0), fewDelays)
	together := check(t, seatWith("leaks"), twoPods, Changes(0), fewDelays, second)
	if len(alone.Findings) > 0 {
		t.Errorf("alone: %+v", alone.Findings)
	}
	expectText(t, together.finding(t, "plugin-behaves:stale-state").text(""), "permit: Turnstile (full")
}
