package host

import (
	"fmt"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

func report(status *fwk.Status) wire.Reply {
	reply := wire.Reply{"code": status.Code().String()}
	if !status.IsSuccess() && len(status.Reasons()) > 0 {
		reply["reason"] = slices.Min(status.Reasons())
	}
	return reply
}

func (in *instance) answer(q question) (reply wire.Reply, err error) {
	if q.earlier == nil {
		in.enter(q.now)
	} else {
		in.enter(*q.earlier)
		if in.preEnqueue(q.pod).IsSuccess() {
			in.filterAll(q.pod)
			if q.what != "heard" {
				in.failBindings(q.pod)
			}
		}
		in.takeActivated()
		in.advance(q.now)
	}
	if q.what == "heard" {
		return wire.Reply{"activated": in.takeActivated()}, nil
	}
	in.takeActivated()
	switch q.what {
	case "preEnqueue":
		reply = wire.Reply{"preEnqueue": report(in.preEnqueue(q.pod))}
	case "filter":
		reply = in.filterAll(q.pod)
	case "filterAltered":
		reply = wire.Reply{"filter": wire.Reply{q.node: report(in.filterAltered(q))}}
	case "admit":
		reply = in.admit(q.pod, q.node)
		reply["activated"] = in.takeActivated()
	case "release":
		reply = wire.Reply{"stranded": in.strands(q)}
		in.takeActivated()
	case "hint":
		reply, err = in.hint(q)
	default:
		err = fmt.Errorf("there is no question %q", q.what)
	}
	if len(in.takeActivated()) > 0 {
		in.note(in.doubts, "it activates pods from PreEnqueue, PreFilter, Filter or a hint, which the search does not follow")
	}
	return reply, err
}

func (in *instance) preEnqueue(pod *v1.Pod) *fwk.Status {
	if plugin, ok := in.plugin.(fwk.PreEnqueuePlugin); ok {
		return plugin.PreEnqueue(in.ctx, pod)
	}
	return nil
}

// A cycle is one attempt, from PreFilter on.
type cycle struct {
	*instance
	pod        *v1.Pod
	state      fwk.CycleState
	toActivate *framework.PodsToActivate
	nodes      []fwk.NodeInfo
	result     *fwk.PreFilterResult
	status     *fwk.Status
}

func (in *instance) begin(pod *v1.Pod) *cycle {
	c := &cycle{instance: in, pod: pod, state: framework.NewCycleState(), toActivate: framework.NewPodsToActivate()}
	c.state.Write(framework.PodsToActivateKey, c.toActivate)
	c.nodes, _ = in.snapshot.NodeInfos().List()
	slices.SortFunc(c.nodes, func(a, b fwk.NodeInfo) int { return strings.Compare(a.Node().Name, b.Node().Name) })
	if plugin, ok := in.plugin.(fwk.PreFilterPlugin); ok {
		c.result, c.status = plugin.PreFilter(in.ctx, c.state, pod, c.nodes)
	}
	return c
}

// filter calls Filter only where a framework would, and otherwise says what ended the node.
func (c *cycle) filter(node fwk.NodeInfo) *fwk.Status {
	plugin, ok := c.plugin.(fwk.FilterPlugin)
	switch {
	case c.status.IsSkip():
		return nil
	case !c.status.IsSuccess():
		return c.status
	case !c.result.AllNodes() && !c.result.NodeNames.Has(node.Node().Name):
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "outside the node set")
	case !ok:
		return nil
	}
	return plugin.Filter(c.ctx, c.state, c.pod, node)
}

func (in *instance) filterAll(pod *v1.Pod) wire.Reply {
	c := in.begin(pod)
	preFilter, filter := report(c.status), wire.Reply{}
	if c.status.IsSuccess() && !c.result.AllNodes() {
		preFilter["nodes"] = sets.List(c.result.NodeNames)
	}
	for _, node := range c.nodes {
		filter[node.Node().Name] = report(c.filter(node))
	}
	return wire.Reply{"preFilter": preFilter, "filter": filter}
}

// filterAltered is Filter as a dry run calls it, or as it is called with nominated pods.
func (in *instance) filterAltered(q question) *fwk.Status {
	c := in.begin(q.pod)
	if c.status.IsSkip() {
		// Only a release that minds nominees at PreFilter gets here.
		in.setSnapshot(q.now.nodes, append(without(q.now.pods, q.removed), q.added...))
		c, q.added, q.removed = in.begin(q.pod), nil, nil
	}
	stored, err := in.snapshot.NodeInfos().Get(q.node)
	if err != nil {
		return fwk.AsStatus(err)
	}
	if c.status.Code() == fwk.Unschedulable {
		c.status = nil
	}
	if !c.status.IsSuccess() {
		return c.filter(stored)
	}
	var extensions fwk.PreFilterExtensions
	if plugin, ok := in.plugin.(fwk.PreFilterPlugin); ok {
		extensions = plugin.PreFilterExtensions()
	}
	node := stored.Snapshot()
	c.state = c.state.Clone()
	for i, pod := range slices.Concat(q.removed, q.added) {
		info, err := framework.NewPodInfo(fakeapi.Copy(pod))
		removes := i < len(q.removed)
		if err == nil && removes {
			err = node.RemovePod(klog.Background(), pod)
		} else if err == nil {
			info.Pod.Spec.NodeName, info.Pod.Status.NominatedNodeName = "", q.node
			node.AddPodInfo(info)
		}
		status := fwk.AsStatus(err)
		if err == nil && extensions != nil && removes {
			status = extensions.RemovePod(in.ctx, c.state, q.pod, info, node)
		} else if err == nil && extensions != nil {
			status = extensions.AddPod(in.ctx, c.state, q.pod, info, node)
		}
		if !status.IsSuccess() {
			return fwk.AsStatus(status.AsError())
		}
	}
	return c.filter(node)
}

// admit runs a cycle up to Permit. The reply lacks the points that it did not get to.
func (in *instance) admit(pod *v1.Pod, nodeName string) wire.Reply {
	reply := wire.Reply{}
	c := in.begin(pod)
	node, err := in.snapshot.NodeInfos().Get(nodeName)
	if err != nil || !c.filter(node).IsSuccess() {
		return reply
	}
	assumed := fakeapi.Copy(pod)
	assumed.Spec.NodeName = nodeName
	if plugin, ok := in.plugin.(fwk.ReservePlugin); ok {
		in.unreserves = append(in.unreserves, func() { plugin.Unreserve(in.ctx, c.state, assumed, nodeName) })
		status := plugin.Reserve(in.ctx, c.state, assumed, nodeName)
		if reply["reserve"] = report(status); !status.IsSuccess() {
			return reply
		}
	}
	if plugin, ok := in.plugin.(fwk.PermitPlugin); ok {
		status, timeout := plugin.Permit(in.ctx, c.state, assumed, nodeName)
		permit := report(status)
		reply["permit"] = permit
		if status.IsWait() {
			permit["seconds"] = math.Ceil(timeout.Seconds())
			in.callMutex.Lock()
			in.waiting = append(in.waiting, &waitingPod{in, assumed})
			in.callMutex.Unlock()
		}
	}
	in.activate(c.toActivate.Map)
	return reply
}

// failBindings reserves the pod on each node that accepts it, and unreserves it as a failed binding
// would. That should leave the plugin as it was.
func (in *instance) failBindings(pod *v1.Pod) {
	plugin, ok := in.plugin.(fwk.ReservePlugin)
	if !ok {
		return
	}
	for _, node := range in.begin(pod).nodes {
		if c := in.begin(pod); c.filter(node).IsSuccess() {
			assumed := fakeapi.Copy(pod)
			assumed.Spec.NodeName = node.Node().Name
			plugin.Reserve(in.ctx, c.state, assumed, assumed.Spec.NodeName)
			plugin.Unreserve(in.ctx, c.state, assumed, assumed.Spec.NodeName)
		}
	}
}

// strands lets the pod come first to Permit and those of `added` after it, and reports whether it
// is then still waiting.
func (in *instance) strands(q question) bool {
	in.admit(q.pod, q.node)
	first := fakeapi.Copy(q.pod)
	first.Spec.NodeName = q.node
	pods := append(slices.Clone(q.now.pods), first)
	for _, other := range q.added {
		in.setSnapshot(q.now.nodes, pods)
		in.admit(pending(other), other.Spec.NodeName)
		pods = append(pods, other)
	}
	in.settle()
	return (&Handle{instance: in}).GetWaitingPod(q.pod.UID) != nil
}
