package main

import (
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

type rule struct {
	Answer, Pod, Node, PodLabel, NodeLabel, Beside, Placed string
	Nodes                                                  []string
}

// A script describes a test plugin whose answers are a table of rules. See docs/formats.md.
type script struct {
	Name                                                                      string
	PreEnqueue, PreFilter, Filter, PostFilter, Reserve, Permit, PreBind, Bind []rule
	Activate                                                                  []string
	Events                                                                    []struct {
		Resource, Hint, Label string
		Actions               []string
	}
}

// enable adds the script to each extension point for which it has rules, or to Filter if it has
// none.
func (s script) enable(in *config.Plugins) {
	var points []*config.PluginSet
	for point, rules := range map[*config.PluginSet][]rule{
		&in.PreEnqueue: s.PreEnqueue, &in.PreFilter: s.PreFilter, &in.Filter: s.Filter, &in.PostFilter: s.PostFilter,
		&in.Reserve: s.Reserve, &in.Permit: s.Permit, &in.PreBind: s.PreBind, &in.Bind: s.Bind,
	} {
		if rules != nil {
			points = append(points, point)
		}
	}
	if points == nil {
		points = append(points, &in.Filter)
	}
	for _, point := range points {
		point.Enabled = append(point.Enabled, config.Plugin{Name: s.Name})
	}
}

// A scriptedPlugin answers as its script says, and records each call.
type scriptedPlugin struct {
	script  script
	harness *harness
}

func (s *scriptedPlugin) record(at string, pod *v1.Pod, node string) {
	s.harness.mutex.Lock()
	defer s.harness.mutex.Unlock()
	s.harness.calls = append(s.harness.calls, wire.Reply{"plugin": s.Name(), "at": at, "pod": nameOf(pod), "node": node})
}

func statusOf(answer string) *fwk.Status {
	for _, code := range []fwk.Code{fwk.Error, fwk.Unschedulable, fwk.UnschedulableAndUnresolvable, fwk.Wait, fwk.Skip, fwk.Pending} {
		if code.String() == answer {
			return fwk.NewStatus(code, "the script says so")
		}
	}
	return nil
}

// match returns the first rule whose conditions hold. `altered` is the NodeInfo that Filter
// received, which may have pods added or removed, or nil at other extension points.
func (s *scriptedPlugin) match(rules []rule, pod *v1.Pod, nodeName string, altered fwk.NodeInfo) rule {
	assigned, beside, nodeLabels := sets.New[string](), sets.New[string](), labels.Set{}
	for name, cached := range s.harness.Cache.Dump().Nodes {
		var node fwk.NodeInfo = cached
		if name == nodeName && altered != nil {
			node = altered
		}
		if node.Node() == nil {
			continue
		}
		for _, other := range node.GetPods() {
			if other.GetPod().UID == pod.UID {
				continue
			}
			if assigned.Insert(other.GetPod().Name); name == nodeName {
				beside.Insert(other.GetPod().Name)
			}
		}
		if name == nodeName {
			nodeLabels = node.Node().Labels
		}
	}
	for _, r := range rules {
		if (r.Pod == "" || r.Pod == pod.Name) && (r.Node == "" || r.Node == nodeName) &&
			(r.PodLabel == "" || labels.Set(pod.Labels).Has(r.PodLabel)) && (r.NodeLabel == "" || nodeLabels.Has(r.NodeLabel)) &&
			(r.Placed == "" || assigned.Has(r.Placed)) && (r.Beside == "" || beside.Has(r.Beside)) {
			return r
		}
	}
	return rule{}
}

func (s *scriptedPlugin) run(at string, rules []rule, pod *v1.Pod, node string) *fwk.Status {
	s.record(at, pod, node)
	return statusOf(s.match(rules, pod, node, nil).Answer)
}

func (s *scriptedPlugin) Name() string { return s.script.Name }

func (s *scriptedPlugin) PreEnqueue(_ context.Context, pod *v1.Pod) *fwk.Status {
	return s.run("preEnqueue", s.script.PreEnqueue, pod, "")
}

func (s *scriptedPlugin) PreFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	s.record("preFilter", pod, "")
	r := s.match(s.script.PreFilter, pod, "", nil)
	if r.Nodes != nil {
		return &fwk.PreFilterResult{NodeNames: sets.New(r.Nodes...)}, nil
	}
	return nil, statusOf(r.Answer)
}

func (s *scriptedPlugin) PreFilterExtensions() fwk.PreFilterExtensions { return s }

func (s *scriptedPlugin) AddPod(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	s.record("extension", pod, node.Node().Name)
	return nil
}

func (s *scriptedPlugin) RemovePod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, other fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	return s.AddPod(ctx, state, pod, other, node)
}

func (s *scriptedPlugin) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	s.record("filter", pod, node.Node().Name)
	return statusOf(s.match(s.script.Filter, pod, node.Node().Name, node).Answer)
}

func (s *scriptedPlugin) PostFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ fwk.NodeToStatusReader) (*fwk.PostFilterResult, *fwk.Status) {
	return nil, s.run("postFilter", append(slices.Clone(s.script.PostFilter), rule{Answer: "Unschedulable"}), pod, "")
}

func (s *scriptedPlugin) Reserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.run("reserve", s.script.Reserve, pod, node)
}

func (s *scriptedPlugin) Unreserve(context.Context, fwk.CycleState, *v1.Pod, string) {}

const permitTimeout = 30 * time.Second

func (s *scriptedPlugin) Permit(_ context.Context, state fwk.CycleState, pod *v1.Pod, node string) (*fwk.Status, time.Duration) {
	stored, err := state.Read(framework.PodsToActivateKey)
	if err != nil {
		return fwk.AsStatus(err), 0
	}
	others, _ := s.harness.informers.Core().V1().Pods().Lister().List(labels.Everything())
	for _, other := range others {
		if other.UID != pod.UID && slices.Contains(s.script.Activate, other.Name) {
			stored.(*framework.PodsToActivate).Map[nameOf(other)] = other
		}
	}
	timeout := permitTimeout
	if s.harness.breakpoints.has(nameOf(pod), "permit") {
		timeout = time.Hour
	}
	return s.run("permit", s.script.Permit, pod, node), timeout
}

// review ends a pod's wait at Permit if the rules no longer answer Wait, and reports whether it
// did.
func (s *scriptedPlugin) review(waiting fwk.WaitingPod, latest *v1.Pod) bool {
	status := statusOf(s.match(s.script.Permit, latest, waiting.GetPod().Spec.NodeName, nil).Answer)
	if status.IsWait() || !slices.Contains(waiting.GetPendingPlugins(), s.Name()) {
		return false
	}
	if status.IsSuccess() {
		waiting.Allow(s.Name())
		return true
	}
	return host.Reject(waiting, s.Name(), status.Message())
}

func (s *scriptedPlugin) PreBind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.run("preBind", s.script.PreBind, pod, node)
}

func (s *scriptedPlugin) Bind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.run("bind", s.script.Bind, pod, node)
}

func (s *scriptedPlugin) EventsToRegister(context.Context) (events []fwk.ClusterEventWithHint, _ error) {
	for _, one := range s.script.Events {
		hint := func(_ klog.Logger, pod *v1.Pod, old, new any) (fwk.QueueingHint, error) {
			s.record("hint", pod, "")
			if new == nil {
				new = old
			}
			if one.Hint == "Skip" || (one.Label != "" && !labels.Set(new.(metav1.Object).GetLabels()).Has(one.Label)) {
				return fwk.QueueSkip, nil
			}
			return fwk.Queue, nil
		}
		events = append(events, fwk.ClusterEventWithHint{Event: eventOf(one.Resource, one.Actions...), QueueingHintFn: hint})
	}
	return events, nil
}
