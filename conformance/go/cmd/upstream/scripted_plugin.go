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

	"schedcheck/internal/wire"
)

type rule struct {
	Answer, Pod, Node, PodLabel, NodeLabel, Beside, Placed string
	Nodes                                                  []string
}

// A script is a plugin whose answers are a table; see docs/formats.md.
type script struct {
	Name                                                                      string
	PreEnqueue, PreFilter, Filter, PostFilter, Reserve, Permit, PreBind, Bind []rule
	Activate                                                                  []string
	Events                                                                    []struct {
		Resource, Hint, Label string
		Actions               []string
	}
}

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

// scripted plays a script, and notes each call.
type scripted struct {
	script script
	rig    *rig
}

func (s *scripted) note(at string, pod *v1.Pod, node string) {
	s.rig.mutex.Lock()
	defer s.rig.mutex.Unlock()
	s.rig.calls = append(s.rig.calls, wire.Reply{"plugin": s.Name(), "at": at, "pod": nameOf(pod), "node": node})
}

func statusOf(answer string) *fwk.Status {
	for _, code := range []fwk.Code{fwk.Error, fwk.Unschedulable, fwk.UnschedulableAndUnresolvable, fwk.Wait, fwk.Skip, fwk.Pending} {
		if code.String() == answer {
			return fwk.NewStatus(code, "the script says so")
		}
	}
	return nil
}

// match is the first rule that holds. `altered` is the node as Filter was given it, or nil.
func (s *scripted) match(rules []rule, pod *v1.Pod, nodeName string, altered fwk.NodeInfo) rule {
	placed, beside, nodeLabels := sets.New[string](), sets.New[string](), labels.Set{}
	for name, cached := range s.rig.Cache.Dump().Nodes {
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
			if placed.Insert(other.GetPod().Name); name == nodeName {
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
			(r.Placed == "" || placed.Has(r.Placed)) && (r.Beside == "" || beside.Has(r.Beside)) {
			return r
		}
	}
	return rule{}
}

func (s *scripted) play(at string, rules []rule, pod *v1.Pod, node string) *fwk.Status {
	s.note(at, pod, node)
	return statusOf(s.match(rules, pod, node, nil).Answer)
}

func (s *scripted) Name() string { return s.script.Name }

func (s *scripted) PreEnqueue(_ context.Context, pod *v1.Pod) *fwk.Status {
	return s.play("preEnqueue", s.script.PreEnqueue, pod, "")
}

func (s *scripted) PreFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	s.note("preFilter", pod, "")
	r := s.match(s.script.PreFilter, pod, "", nil)
	if r.Nodes != nil {
		return &fwk.PreFilterResult{NodeNames: sets.New(r.Nodes...)}, nil
	}
	return nil, statusOf(r.Answer)
}

func (s *scripted) PreFilterExtensions() fwk.PreFilterExtensions { return s }

func (s *scripted) AddPod(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	s.note("extension", pod, node.Node().Name)
	return nil
}

func (s *scripted) RemovePod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, other fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	return s.AddPod(ctx, state, pod, other, node)
}

func (s *scripted) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	s.note("filter", pod, node.Node().Name)
	return statusOf(s.match(s.script.Filter, pod, node.Node().Name, node).Answer)
}

func (s *scripted) PostFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ fwk.NodeToStatusReader) (*fwk.PostFilterResult, *fwk.Status) {
	return nil, s.play("postFilter", append(slices.Clone(s.script.PostFilter), rule{Answer: "Unschedulable"}), pod, "")
}

func (s *scripted) Reserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.play("reserve", s.script.Reserve, pod, node)
}

func (s *scripted) Unreserve(context.Context, fwk.CycleState, *v1.Pod, string) {}

const permitTimeout = 30 * time.Second

func (s *scripted) Permit(_ context.Context, state fwk.CycleState, pod *v1.Pod, node string) (*fwk.Status, time.Duration) {
	stored, err := state.Read(framework.PodsToActivateKey)
	if err != nil {
		return fwk.AsStatus(err), 0
	}
	others, _ := s.rig.informers.Core().V1().Pods().Lister().List(labels.Everything())
	for _, other := range others {
		if other.UID != pod.UID && slices.Contains(s.script.Activate, other.Name) {
			stored.(*framework.PodsToActivate).Map[nameOf(other)] = other
		}
	}
	timeout := permitTimeout
	if s.rig.holds.has(nameOf(pod), "permit") {
		timeout = time.Hour
	}
	return s.play("permit", s.script.Permit, pod, node), timeout
}

// review ends a wait once the rules give another answer, and reports whether it did.
func (s *scripted) review(waiting fwk.WaitingPod, latest *v1.Pod) bool {
	status := statusOf(s.match(s.script.Permit, latest, waiting.GetPod().Spec.NodeName, nil).Answer)
	if status.IsWait() || !slices.Contains(waiting.GetPendingPlugins(), s.Name()) {
		return false
	}
	if status.IsSuccess() {
		waiting.Allow(s.Name())
		return true
	}
	return waiting.Reject(s.Name(), status.Message())
}

func (s *scripted) PreBindPreFlight(context.Context, fwk.CycleState, *v1.Pod, string) (*fwk.PreBindPreFlightResult, *fwk.Status) {
	return nil, nil
}

func (s *scripted) PreBind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.play("preBind", s.script.PreBind, pod, node)
}

func (s *scripted) Bind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	return s.play("bind", s.script.Bind, pod, node)
}

func (s *scripted) EventsToRegister(context.Context) (events []fwk.ClusterEventWithHint, _ error) {
	for _, one := range s.script.Events {
		hint := func(_ klog.Logger, pod *v1.Pod, old, new any) (fwk.QueueingHint, error) {
			s.note("hint", pod, "")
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
