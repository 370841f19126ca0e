// This file answers the requests that only ask what a plugin would say. Whatever they do to its
// state is not kept.

package host

import (
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

func (in *instance) answer(req askRequest) (wire.Reply, error) {
	in.takeOutcome()
	in.show(req.now)
	m, pod, node := in.member(req.plugin), req.subject.pod, req.subject.Node
	switch req.what {
	case "preEnqueue":
		return wire.Reply{"preEnqueue": encodeStatus(in.preEnqueue(m, pod))}, nil
	case "filter":
		return in.begin(pod).filterAll(m), nil
	case "filterAltered":
		return wire.Reply{"filter": wire.Reply{node: encodeStatus(in.filterAltered(m, req))}}, nil
	case "postFilter":
		c := in.begin(pod)
		c.filterAll(m)
		return wire.Reply{"postFilter": encodeStatus(c.postFilter(m, req.statuses))}, nil
	case "admit":
		return in.admit(pod, node, m.Name), nil
	case "release":
		return wire.Reply{"stranded": in.leavesWaiting(req)}, nil
	case "invariant":
		in.calling = call{At: "an invariant", Plugin: m.Name}
		return m.checkInvariant(req)
	case "hint":
		in.calling = call{At: "a hint", Plugin: m.Name}
		return m.hint(req.subject)
	}
	return nil, fmt.Errorf("there is no request %q", req.what)
}

// begin starts a cycle with the PreFilter of every plugin, since one may read another's CycleState.
func (in *instance) begin(pod *v1.Pod) *cycle {
	c := in.newCycle(pod)
	for _, m := range in.members {
		c.preFilter(m)
	}
	return c
}

// filterAll also calls the Filter of the plugins that come before this one.
func (c *cycle) filterAll(m *member) wire.Reply {
	result := c.preFiltered[m.Name]
	preFilter, filter := encodeStatus(result.status), wire.Reply{}
	if result.status.IsSuccess() && !result.nodes.AllNodes() {
		preFilter["nodes"] = sets.List(result.nodes.NodeNames)
	}
	for _, node := range c.instance.nodes() {
		for _, other := range c.instance.members[:slices.Index(c.instance.members, m)+1] {
			filter[node.Node().Name] = encodeStatus(c.filter(other, node))
		}
	}
	return wire.Reply{"preFilter": preFilter, "filter": filter}
}

// filterAltered runs Filter on a node with pods added or removed, as the framework does for
// nominated pods and in a preemption dry run.
func (in *instance) filterAltered(m *member, req askRequest) *fwk.Status {
	c := in.begin(req.subject.pod)
	if c.preFiltered[m.Name].status.IsSkip() {
		// This happens only for a release whose PreFilter takes nominated pods into account.
		in.show(req.now.withPods(append(without(req.now.pods, req.removed), req.added...)))
		c, req.added, req.removed = in.begin(req.subject.pod), nil, nil
	}
	stored, err := in.handle.SnapshotSharedLister().NodeInfos().Get(req.subject.Node)
	if err != nil {
		return fwk.AsStatus(err)
	}
	if result := c.preFiltered[m.Name]; result.status.Code() == fwk.Unschedulable {
		c.preFiltered[m.Name] = preFilterResult{nodes: result.nodes}
	} else if !result.status.IsSuccess() {
		return c.filter(m, stored)
	}
	node := stored.Snapshot()
	c.state = c.state.Clone()
	for i, pod := range slices.Concat(req.removed, req.added) {
		info, err := framework.NewPodInfo(fakeapi.Copy(pod))
		removes := i < len(req.removed)
		if err == nil && removes {
			err = node.RemovePod(klog.Background(), pod)
		} else if err == nil {
			info.Pod.Spec.NodeName, info.Pod.Status.NominatedNodeName = "", req.subject.Node
			node.AddPodInfo(info)
		}
		status := fwk.AsStatus(err)
		if err == nil {
			status = runExtensions(in.ctx, []kube.Plugin{m.plugin}, c.state, c.pod, info, node, removes)
		}
		if !status.IsSuccess() {
			return fwk.AsStatus(status.AsError())
		}
	}
	return c.filter(m, node)
}

// admit runs a cycle up to and including Permit, and returns the answers of the plugin `asked`. They
// omit the points that were not reached.
func (in *instance) admit(pod *v1.Pod, node, asked string) wire.Reply {
	reply := wire.Reply{}
	c := in.begin(pod)
	for _, m := range in.members {
		if !c.filterByName(m, node).IsSuccess() && (asked == "" || m.Name == asked) {
			return reply
		}
	}
	c.assume(node)
	for _, m := range in.members {
		status := c.reserve(m)
		if m.Name == asked {
			reply["reserve"] = encodeStatus(status)
		}
		if !status.IsSuccess() && (asked == "" || m.Name == asked) {
			return reply
		}
	}
	for _, m := range in.members {
		if status := c.permit(m); m.Name == asked {
			reply["permit"] = status
		}
	}
	c.admitted()
	return reply
}

// leavesWaiting sends the pod to Permit first, and then has the pods of `added` scheduled and bound.
// It reports whether the first pod is still waiting when its time is up.
func (in *instance) leavesWaiting(req askRequest) bool {
	first := req.subject.pod
	in.admit(first, req.subject.Node, "")
	pods := append(slices.Clone(req.now.pods), assignedTo(first, req.subject.Node))
	for _, other := range req.added {
		in.show(req.now.withPods(pods))
		in.deliver(nil, pending(other), false)
		if in.admit(pending(other), other.Spec.NodeName, ""); in.cycles[other.UID] == nil {
			return false
		}
		pods = append(pods, other)
	}
	in.show(req.now.withPods(pods))
	for _, other := range req.added {
		for _, m := range in.members {
			if c := in.cycles[other.UID]; c != nil && in.handle.GetWaitingPod(other.UID) == nil {
				c.preBind(m)
				c.postBind(m)
			}
		}
		in.deliver(pending(other), other, false)
	}
	in.settle()
	if c := in.cycles[first.UID]; c != nil && len(c.waitsFor) > 0 && in.bubble != nil {
		time.Sleep(slices.Min(slices.Collect(maps.Values(c.waitsFor))) - 1)
	}
	return in.handle.GetWaitingPod(first.UID) != nil
}
