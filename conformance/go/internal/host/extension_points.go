// This file calls a plugin's extension points in the order in which the framework would.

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

// encodeStatus returns a status as the protocol has it. Only the smallest reason is sent, since the
// order of the reasons may be random.
func encodeStatus(status *fwk.Status) wire.Reply {
	reply := wire.Reply{"code": status.Code().String()}
	if !status.IsSuccess() && len(status.Reasons()) > 0 {
		reply["reason"] = slices.Min(status.Reasons())
	}
	return reply
}

// answer brings the instance to the request's cluster, and makes the call that the request names.
func (in *instance) answer(req askRequest) (reply wire.Reply, err error) {
	if req.earlier == nil {
		in.enter(req.now)
	} else {
		in.enter(*req.earlier)
		if in.preEnqueue(req.pod).IsSuccess() {
			in.filterAll(req.pod)
			if req.what != "heard" {
				in.failBindings(req.pod)
			}
		}
		in.takeActivated()
		in.advance(req.now)
	}
	if req.what == "heard" {
		return wire.Reply{"activated": in.takeActivated()}, nil
	}
	in.takeActivated()
	switch req.what {
	case "preEnqueue":
		reply = wire.Reply{"preEnqueue": encodeStatus(in.preEnqueue(req.pod))}
	case "filter":
		reply = in.filterAll(req.pod)
	case "filterAltered":
		reply = wire.Reply{"filter": wire.Reply{req.node: encodeStatus(in.filterAltered(req))}}
	case "admit":
		reply = in.admit(req.pod, req.node)
		reply["activated"] = in.takeActivated()
	case "release":
		reply = wire.Reply{"stranded": in.leavesWaiting(req)}
		in.takeActivated()
	case "hint":
		reply, err = in.hint(req)
	default:
		err = fmt.Errorf("there is no request %q", req.what)
	}
	if len(in.takeActivated()) > 0 {
		in.record(in.limitations, "it activates pods from PreEnqueue, PreFilter, Filter or a hint, which the search does not follow")
	}
	return reply, err
}

func (in *instance) preEnqueue(pod *v1.Pod) *fwk.Status {
	if plugin, ok := in.plugin.(fwk.PreEnqueuePlugin); ok {
		return plugin.PreEnqueue(in.ctx, pod)
	}
	return nil
}

// A cycle is one scheduling cycle of the plugin, whose PreFilter has run.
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

// filter calls Filter if the framework would. Otherwise it returns the status that PreFilter
// implies for the node.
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
	preFilter, filter := encodeStatus(c.status), wire.Reply{}
	if c.status.IsSuccess() && !c.result.AllNodes() {
		preFilter["nodes"] = sets.List(c.result.NodeNames)
	}
	for _, node := range c.nodes {
		filter[node.Node().Name] = encodeStatus(c.filter(node))
	}
	return wire.Reply{"preFilter": preFilter, "filter": filter}
}

// filterAltered runs Filter on a node with pods added or removed, as the framework does for
// nominated pods and in a preemption dry run.
func (in *instance) filterAltered(req askRequest) *fwk.Status {
	c := in.begin(req.pod)
	if c.status.IsSkip() {
		// This happens only for a release whose PreFilter takes nominated pods into account.
		in.setSnapshot(req.now.nodes, append(without(req.now.pods, req.removed), req.added...))
		c, req.added, req.removed = in.begin(req.pod), nil, nil
	}
	stored, err := in.snapshot.NodeInfos().Get(req.node)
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
	for i, pod := range slices.Concat(req.removed, req.added) {
		info, err := framework.NewPodInfo(fakeapi.Copy(pod))
		removes := i < len(req.removed)
		if err == nil && removes {
			err = node.RemovePod(klog.Background(), pod)
		} else if err == nil {
			info.Pod.Spec.NodeName, info.Pod.Status.NominatedNodeName = "", req.node
			node.AddPodInfo(info)
		}
		status := fwk.AsStatus(err)
		if err == nil && extensions != nil && removes {
			status = extensions.RemovePod(in.ctx, c.state, req.pod, info, node)
		} else if err == nil && extensions != nil {
			status = extensions.AddPod(in.ctx, c.state, req.pod, info, node)
		}
		if !status.IsSuccess() {
			return fwk.AsStatus(status.AsError())
		}
	}
	return c.filter(node)
}

// admit runs a cycle up to and including Permit. The reply omits the points that were not reached.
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
		if reply["reserve"] = encodeStatus(status); !status.IsSuccess() {
			return reply
		}
	}
	if plugin, ok := in.plugin.(fwk.PermitPlugin); ok {
		status, timeout := plugin.Permit(in.ctx, c.state, assumed, nodeName)
		permit := encodeStatus(status)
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
// would. That should leave a correct plugin's state unchanged.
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

// leavesWaiting sends the pod to Permit first, and then the pods of `added`. It reports whether the
// first pod is still waiting afterwards.
func (in *instance) leavesWaiting(req askRequest) bool {
	in.admit(req.pod, req.node)
	first := fakeapi.Copy(req.pod)
	first.Spec.NodeName = req.node
	pods := append(slices.Clone(req.now.pods), first)
	for _, other := range req.added {
		in.setSnapshot(req.now.nodes, pods)
		in.admit(pending(other), other.Spec.NodeName)
		pods = append(pods, other)
	}
	in.settle()
	return (&Handle{instance: in}).GetWaitingPod(req.pod.UID) != nil
}
