// These tests check that the search finds lost wake-ups in real plugins, and no false ones.

package schedcheck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"schedcheck/internal/kube"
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
	return factoryOf(func(kube.Handle) kube.Plugin {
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
	factory := func(ctx context.Context, given runtime.Object, handle kube.Handle) (kube.Plugin, error) {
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
	factory := func(ctx context.Context, _ runtime.Object, handle kube.Handle) (kube.Plugin, error) {
		return needingTwo(on(quotas, fwk.All, func(_, _ any) (bool, error) {
			nodes, err := handle.SharedInformerFactory().Core().V1().Nodes().Lister().List(labels.Everything())
			return len(nodes) > 0, err
		}))(ctx, nil, handle)
	}
	check(t, factory, withQuota).expect(t, "holds")
}

func TestAHintThatWasNeverCalledIsInconclusive(t *testing.T) {
	always := func(_, _ any) (bool, error) { return true, nil }
	r := check(t, needingTwo(on(quotas, fwk.All, nil), on(fwk.StorageClass, fwk.Add, always)), withQuota)
	r.expect(t, "inconclusive")
	expectText(t, strings.Join(r.Caveats, "\n"), "hint for")
}

// byTier wants a label and a value that only its source names.
func byTier(actions fwk.ActionType) Factory {
	return factoryOf(func(kube.Handle) kube.Plugin { return &tiered{actions} })
}

type tiered struct{ actions fwk.ActionType }

func (*tiered) Name() string { return "Sketch" }

func (*tiered) Filter(_ context.Context, _ fwk.CycleState, _ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	return unless(node.Node().Labels["example.com/tier"] == "gold")
}

func (p *tiered) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{on(fwk.Node, p.actions, nil)}, nil
}

func TestAValueThatOnlyTheSourceHasIsTried(t *testing.T) {
	check(t, byTier(fwk.Add), []string{node, pod}).expect(t, "violated", "no-lost-wakeup:Node_relabelled:full")
}

func TestAFindingKeepsTheFieldsThatASchemaRequires(t *testing.T) {
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: quotas.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Quota, plural: quotas}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [owner],
      properties: {free: {type: integer}, owner: {type: string}}}}}}}]}}`
	out, owned := t.TempDir(), strings.Replace(quota, "free: 0", "free: 0, owner: private", 1)
	r := check(t, needingTwo(), []string{node, pod, owned}, CRDs(written(t, crd)), Flags("--out", out))
	if len(r.Findings) == 0 {
		t.Fatalf("got %+v", r)
	}
	for _, one := range r.Findings {
		scenario, _ := os.ReadFile(filepath.Join(out, one.Scenario.Name+".json"))
		if text := string(scenario); !strings.Contains(text, `"owner": "redacted`) || strings.Contains(text, "private") {
			t.Error(text)
		}
	}
}

func TestAnExcludedChangeIsLeftOutAndListed(t *testing.T) {
	r := check(t, needingTwo(on(quotas, fwk.Add, nil)), withQuota, Exclude("Quota", "spec.free"), Exclude("Node", Deletion))
	r.expect(t, "holds")
	expectText(t, strings.Join(r.Remarks, "\n"), "excluded any update of spec.free in a Quota", "excluded any deletion of a Node")
	if slices.Contains(r.Bounds.PossibleChanges, "delete Node/worker") {
		t.Error("the node is still deleted")
	}
}

func TestTheStatusOfABuiltInKindIsProbed(t *testing.T) {
	factory := factoryOf(func(kube.Handle) kube.Plugin {
		return &sketch{events: []fwk.ClusterEventWithHint{on(fwk.Node, fwk.Add, nil)}, filter: func(_ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
			conditions := node.Node().Status.Conditions
			return unless(len(conditions) > 0 && conditions[0].Status == v1.ConditionTrue)
		}}
	})
	waiting := strings.Replace(node, "status: {", "status: {conditions: [{type: GpuReady, status: 'False'}], ", 1)
	check(t, factory, []string{waiting, pod}).expect(t, "violated", "no-lost-wakeup:Node_updated:full")
}

// tally returns a plugin whose event handlers sum the quotas into `total`, which outlives each
// instance. The handlers pass their work to `later`.
func tally(total *atomic.Int64, later func(func())) Factory {
	return factoryOf(func(handle kube.Handle) kube.Plugin {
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
		Reset(func(kube.Plugin) { total.Store(0) }),
		Settle(func(kube.Plugin) {
			for ; len(queued) > 0; queued = queued[1:] {
				queued[0]()
			}
		}))
	r.expect(t, "violated", "no-lost-wakeup:Quota_added:full", "no-lost-wakeup:Quota_updated:full")
	expectText(t, r.Findings[0].Trace.String(), "Quota@Sketch")
}
