// These tests check that the search finds lost wake-ups in real plugins, and no false ones.

package schedcheck

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
)

var withQuota = []string{node, pod, quota}

func TestAPluginThatRegistersForAllThatItReadsHolds(t *testing.T) {
	check(t, needingTwo(on(quotas, fwk.All, nil)), withQuota, Changes(2)).expect(t, "holds")
}

func TestChangesComeFromTheSamplesAndNotFromTheRegistrations(t *testing.T) {
	check(t, needingTwo(), withQuota).expect(t, "violated", "no-lost-wakeup:Quota_added:full", "no-lost-wakeup:Quota_updated:full")
}

func TestAHintThatWantsTheWholeAmountAtOnceIsFound(t *testing.T) {
	hint := on(quotas, fwk.All, func(old, new any) (bool, error) { return free(new)-free(old) >= 2, nil })
	check(t, needingTwo(hint), withQuota, Changes(2)).expect(t, "violated", "no-lost-wakeup:Quota_updated:full")
}

func TestAHintMayRelyOnTheGeneration(t *testing.T) {
	hint := on(quotas, fwk.Add|fwk.Update, func(old, new any) (bool, error) {
		return old == nil || old.(metav1.Object).GetGeneration() < new.(metav1.Object).GetGeneration(), nil
	})
	check(t, needingTwo(hint), withQuota).expect(t, "holds")
}

func TestAResourceThatTheSchedulerCannotWatchWakesNobody(t *testing.T) {
	r := check(t, needingTwo(on("example.com/Quota", fwk.All, nil), on(fwk.WildCard, fwk.Add, nil)), withQuota)
	r.expect(t, "violated", "no-lost-wakeup:Quota_added:full", "no-lost-wakeup:Quota_updated:full")
	expectText(t, strings.Join(r.Remarks, "\n"), "example.com/Quota", "plural.version.group")
}

func TestAKindWithOnlyACRDGetsObjectsThatItsSchemaAllows(t *testing.T) {
	crd := written(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: q}, spec: {
  group: example.com, scope: Cluster, names: {kind: Quota, plural: quotas}, versions: [{name: v1, storage: true,
  schema: {openAPIV3Schema: {type: object, required: [spec], properties: {spec: {type: object, required: [free],
  properties: {free: {type: integer, minimum: 0}}}}}}}]}}`)
	check(t, needingTwo(), []string{node, pod}, CRDs(crd)).expect(t, "violated", "no-lost-wakeup:Quota_added:full")
}

// byProvider accepts only a provider ID that no sample has, so only Vary can resolve its rejection.
func byProvider() Factory {
	return factoryOf(func(fwk.Handle) fwk.Plugin {
		return &sketch{events: []fwk.ClusterEventWithHint{on(fwk.Node, fwk.All, nil)}, filter: func(_ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
			return unless(node.Node().Spec.ProviderID == "cloud://1")
		}}
	})
}

func TestARunThatResolvesNoRejectionIsInconclusive(t *testing.T) {
	r := check(t, byProvider(), []string{node, pod})
	r.expect(t, "inconclusive")
	expectText(t, strings.Join(r.Caveats, "\n"), "no change resolved a rejection by Sketch")
}

func TestAVariedFieldThatTheModelLacksReachesThePlugin(t *testing.T) {
	check(t, byProvider(), []string{node, pod}, Vary("Node", "spec.providerID", "cloud://1")).
		expect(t, "violated", "no-lost-wakeup:Node_updated:full")
}

func TestAScenarioFailsUntilTheHintIsFixed(t *testing.T) {
	out := t.TempDir()
	check(t, needingTwo(on(quotas, fwk.Add, nil)), withQuota, Flags("--out", out))
	replay := []string{"replay", filepath.Join(out, "no-lost-wakeup-1.json")}
	broken := run(t, needingTwo(on(quotas, fwk.Add, nil)), replay)
	fixed := run(t, needingTwo(on(quotas, fwk.All, nil)), replay)
	broken.expect(t, "violated")
	fixed.expect(t, "holds")
}

func TestArgumentsComeFromTheConfiguration(t *testing.T) {
	config := written(t, `{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration,
  profiles: [{plugins: {multiPoint: {enabled: [{name: Sketch}]}}, pluginConfig: [{name: Sketch, args: {listens: true}}]}]}`)
	factory := func(ctx context.Context, given runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		var args struct {
			Listens bool `json:"listens"`
		}
		if err := frameworkruntime.DecodeInto(given, &args); err != nil || !args.Listens {
			return needingTwo()(ctx, nil, handle)
		}
		return needingTwo(on(quotas, fwk.All, nil))(ctx, nil, handle)
	}
	check(t, factory, withQuota, Config(config)).expect(t, "holds")
}

func TestAHintSeesTheNodeListerThoughItAsksForItLate(t *testing.T) {
	factory := func(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
		return needingTwo(on(quotas, fwk.All, func(_, _ any) (bool, error) {
			nodes, err := handle.SharedInformerFactory().Core().V1().Nodes().Lister().List(labels.Everything())
			return len(nodes) > 0, err
		}))(ctx, nil, handle)
	}
	check(t, factory, withQuota).expect(t, "holds")
}

// A ledger has room for one pod, and tracks it only through Reserve and Unreserve.
type ledger struct {
	sketch
	taken bool
}

func (l *ledger) Reserve(context.Context, fwk.CycleState, *v1.Pod, string) *fwk.Status {
	l.taken = true
	return nil
}

func (l *ledger) Unreserve(context.Context, fwk.CycleState, *v1.Pod, string) { l.taken = false }

type leakingLedger struct{ ledger }

func (*leakingLedger) Unreserve(context.Context, fwk.CycleState, *v1.Pod, string) {}

func TestALedgerThatUnreserveDoesNotClearIsStale(t *testing.T) {
	factory := factoryOf(func(fwk.Handle) fwk.Plugin {
		l := &leakingLedger{}
		l.filter = func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return unless(!l.taken) }
		return l
	})
	check(t, factory, []string{node, pod}).expect(t, "violated", "plugin-behaves:stale-state")
}

type binding struct{ *sketch }

func (binding) Bind(context.Context, fwk.CycleState, *v1.Pod, string) *fwk.Status { return nil }

func TestCodeThatWasNeverCalledIsInconclusive(t *testing.T) {
	always := func(_, _ any) (bool, error) { return true, nil }
	correct := needingTwo(on(quotas, fwk.All, nil))
	for text, factory := range map[string]Factory{
		"hint for": needingTwo(on(quotas, fwk.All, nil), on(fwk.StorageClass, fwk.Add, always)),
		"bind was never called": func(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			plugin, err := correct(ctx, nil, handle)
			return binding{plugin.(*sketch)}, err
		},
	} {
		t.Run(text, func(t *testing.T) {
			r := check(t, factory, withQuota)
			r.expect(t, "inconclusive")
			expectText(t, strings.Join(r.Caveats, "\n"), text)
		})
	}
}

func TestTheStatusOfABuiltInKindIsProbed(t *testing.T) {
	factory := factoryOf(func(fwk.Handle) fwk.Plugin {
		return &sketch{events: []fwk.ClusterEventWithHint{on(fwk.Node, fwk.Add, nil)}, filter: func(_ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
			conditions := node.Node().Status.Conditions
			return unless(len(conditions) > 0 && conditions[0].Status == v1.ConditionTrue)
		}}
	})
	waiting := strings.Replace(node, "status: {", "status: {conditions: [{type: GpuReady, status: 'False'}], ", 1)
	check(t, factory, []string{waiting, pod}).expect(t, "violated", "no-lost-wakeup:Node_updated:full")
}

var twoPods = []string{node, pod, strings.Replace(pod, "job", "mate", 1)}

func TestALedgerThatReserveKeepsIsRebuilt(t *testing.T) {
	factory := factoryOf(func(fwk.Handle) fwk.Plugin {
		l := &ledger{}
		l.filter = func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return unless(!l.taken) }
		return l
	})
	r := check(t, factory, twoPods, Flags("--property", "no-lost-wakeup"))
	if r.Verdict != "violated" || r.Findings[0].subtest() != "no-lost-wakeup:Pod_deleted:full" {
		t.Errorf("got %+v", r)
	}
}

// A pair makes the first pod wait at Permit, and admits the second. It allows the waiting pod only
// if `allows` is set.
type pair struct {
	sketch
	handle fwk.Handle
	allows bool
	count  int
}

func (p *pair) Permit(context.Context, fwk.CycleState, *v1.Pod, string) (*fwk.Status, time.Duration) {
	if p.count++; p.count < 2 {
		return fwk.NewStatus(fwk.Wait), time.Minute
	}
	if p.allows {
		p.handle.IterateOverWaitingPods(func(other fwk.WaitingPod) { other.Allow(p.Name()) })
	}
	return nil, 0
}

func TestAPermitThatNeverAllowsAWaitingPodIsNotTakenOnTrust(t *testing.T) {
	for _, allows := range []bool{true, false} {
		t.Run(map[bool]string{true: "allows", false: "forgets"}[allows], func(t *testing.T) {
			r := check(t, factoryOf(func(handle fwk.Handle) fwk.Plugin {
				return &pair{sketch{filter: func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return nil }}, handle, allows, 0}
			}), twoPods, Changes(0))
			if strings.Contains(strings.Join(r.Caveats, "\n"), "does not allow it") == allows {
				t.Errorf("caveats: %q", r.Caveats)
			}
		})
	}
}

// tally returns a plugin whose event handlers sum the quotas into `total`, which outlives each
// instance. The handlers pass their work to `later`.
func tally(total *atomic.Int64, later func(func())) Factory {
	return factoryOf(func(handle fwk.Handle) fwk.Plugin {
		add := func(amount int64) { later(func() { total.Add(amount) }) }
		_, _ = Informer(handle, "Quota", &unstructured.Unstructured{}).AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { add(free(object)) },
			UpdateFunc: func(old, new any) { add(free(new) - free(old)) },
			DeleteFunc: func(object any) { add(-free(object)) },
		})
		return &sketch{
			events: []fwk.ClusterEventWithHint{on(quotas, fwk.All, nil), on(fwk.Node, fwk.Add, nil)},
			filter: func(*v1.Pod, fwk.NodeInfo) *fwk.Status { return unless(total.Load() >= 2) },
		}
	})
}

func TestWithItsHooksAPluginThatKeepsStateShowsOnlyItsRace(t *testing.T) {
	var total atomic.Int64
	var queued []func()
	r := check(t, tally(&total, func(work func()) { queued = append(queued, work) }), withQuota,
		Reset(func(fwk.Plugin) { total.Store(0) }),
		Settle(func(fwk.Plugin) {
			for ; len(queued) > 0; queued = queued[1:] {
				queued[0]()
			}
		}))
	r.expect(t, "violated", "no-lost-wakeup:Quota_added:full", "no-lost-wakeup:Quota_updated:full")
	expectText(t, r.Findings[0].Trace.String(), "Quota@Sketch")
}
