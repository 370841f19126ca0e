// This file calls the plugins' extension points for one pod, with the CycleState that they share.

package host

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A cycle is one attempt to schedule a pod, from PreFilter to the end of its binding cycle.
type cycle struct {
	instance   *instance
	pod        *v1.Pod
	state      fwk.CycleState
	toActivate *framework.PodsToActivate
	// preFiltered has each plugin's result of PreFilter.
	preFiltered map[string]preFilterResult
	// assumed is the pod on its node, from Reserve on.
	assumed *v1.Pod
	// waitsFor has the plugins whose Permit has returned Wait, with their timeouts.
	waitsFor map[string]time.Duration
}

type preFilterResult struct {
	nodes  *kube.PreFilterResult
	status *fwk.Status
}

func (in *instance) newCycle(pod *v1.Pod) *cycle {
	c := &cycle{
		instance: in, pod: fakeapi.Copy(pod), state: framework.NewCycleState(), toActivate: framework.NewPodsToActivate(),
		preFiltered: map[string]preFilterResult{}, waitsFor: map[string]time.Duration{},
	}
	c.state.Write(framework.PodsToActivateKey, c.toActivate)
	return c
}

// encodeStatus returns a status as the protocol has it. Only the smallest reason is sent, since the
// order of the reasons may be random.
func encodeStatus(status *fwk.Status) wire.Reply {
	reply := wire.Reply{"code": status.Code().String()}
	if !status.IsSuccess() && len(status.Reasons()) > 0 {
		reply["reason"] = slices.Min(status.Reasons())
	}
	return reply
}

// at returns the plugin if it implements the extension point T, and notes that it is being called.
func at[T any](in *instance, m *member, point string) (T, bool) {
	in.calling = call{At: point, Plugin: m.Name}
	plugin, ok := m.plugin.(T)
	return plugin, ok
}

func (in *instance) preEnqueue(m *member, pod *v1.Pod) *fwk.Status {
	if plugin, ok := at[kube.PreEnqueuePlugin](in, m, "PreEnqueue"); ok {
		return plugin.PreEnqueue(in.ctx, fakeapi.Copy(pod))
	}
	return nil
}

// nodes returns the nodes of the snapshot, by name.
func (in *instance) nodes() []fwk.NodeInfo {
	nodes, _ := in.handle.SnapshotSharedLister().NodeInfos().List()
	return slices.SortedFunc(slices.Values(nodes), func(a, b fwk.NodeInfo) int { return strings.Compare(a.Node().Name, b.Node().Name) })
}

func (c *cycle) preFilter(m *member) {
	if plugin, ok := at[kube.PreFilterPlugin](c.instance, m, "PreFilter"); ok {
		nodes, status := plugin.PreFilter(c.instance.ctx, c.state, c.pod, c.instance.nodes())
		c.preFiltered[m.Name] = preFilterResult{nodes, status}
		if status.IsSkip() {
			c.state.SetSkipFilterPlugins(c.state.GetSkipFilterPlugins().Union(sets.New(m.Name)))
		}
	}
}

// filter calls Filter if the framework would. Otherwise it returns the status that PreFilter
// implies for the node.
func (c *cycle) filter(m *member, node fwk.NodeInfo) *fwk.Status {
	plugin, ok := at[kube.FilterPlugin](c.instance, m, "Filter")
	switch result := c.preFiltered[m.Name]; {
	case result.status.IsSkip():
		return nil
	case !result.status.IsSuccess():
		return result.status
	case !result.nodes.AllNodes() && !result.nodes.NodeNames.Has(node.Node().Name):
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "outside the node set")
	case !ok:
		return nil
	}
	return plugin.Filter(c.instance.ctx, c.state, c.pod, node)
}

func (c *cycle) filterByName(m *member, name string) *fwk.Status {
	node, err := c.instance.handle.SnapshotSharedLister().NodeInfos().Get(name)
	if err != nil {
		return fwk.AsStatus(err)
	}
	return c.filter(m, node)
}

// postFilter takes a node that `statuses` lacks for one that PreFilter has ruled out, unless there
// are no statuses at all.
func (c *cycle) postFilter(m *member, statuses map[string]nodeStatus) *fwk.Status {
	in := c.instance
	plugin, ok := at[kube.PostFilterPlugin](in, m, "PostFilter")
	if !ok {
		return fwk.NewStatus(fwk.Unschedulable)
	}
	byNode := framework.NewDefaultNodeToStatus()
	for _, node := range in.nodes() {
		name := node.Node().Name
		if status, ok := statuses[name]; status.Code == "Unschedulable" || statuses == nil {
			byNode.Set(name, fwk.NewStatus(fwk.Unschedulable).WithPlugin(status.Plugin))
		} else if ok {
			byNode.Set(name, fwk.NewStatus(fwk.UnschedulableAndUnresolvable).WithPlugin(status.Plugin))
		}
	}
	result, status := plugin.PostFilter(in.ctx, c.state, c.pod, byNode)
	if result != nil && result.Mode() == kube.ModeOverride && (status.IsSuccess() || status.IsRejected()) {
		in.emit(wire.Reply{"nominate": result.NominatedNodeName})
	}
	return status
}

// assume gives the pod its node, and keeps the cycle for the calls of the binding cycle.
func (c *cycle) assume(node string) {
	if c.assumed == nil {
		c.assumed = assignedTo(c.pod, node)
		c.instance.cycles[c.pod.UID] = c
	}
}

func (c *cycle) node() string { return c.assumed.Spec.NodeName }

func (c *cycle) reserve(m *member) *fwk.Status {
	if plugin, ok := at[kube.ReservePlugin](c.instance, m, "Reserve"); ok {
		return plugin.Reserve(c.instance.ctx, c.state, c.assumed, c.node())
	}
	return nil
}

func (c *cycle) permit(m *member) wire.Reply {
	plugin, ok := at[kube.PermitPlugin](c.instance, m, "Permit")
	if !ok {
		return encodeStatus(nil)
	}
	status, timeout := plugin.Permit(c.instance.ctx, c.state, c.assumed, c.node())
	reply := encodeStatus(status)
	if status.IsWait() {
		reply["seconds"], c.waitsFor[m.Name] = math.Ceil(timeout.Seconds()), timeout
	}
	return reply
}

// admitted ends the scheduling cycle of a pod that no plugin has refused.
func (c *cycle) admitted() {
	if len(c.waitsFor) > 0 {
		c.instance.startWaiting(c)
	}
	c.activateOthers()
}

func (c *cycle) activateOthers() {
	c.instance.activate(c.toActivate.Map)
	clear(c.toActivate.Map)
}

// preBindPreFlight calls that method by reflection, since its first result came only with 1.36.
func (c *cycle) preBindPreFlight(m *member) *fwk.Status {
	plugin, ok := at[kube.PreBindPlugin](c.instance, m, "PreBindPreFlight")
	if !ok {
		return fwk.NewStatus(fwk.Skip)
	}
	results := reflect.ValueOf(plugin.PreBindPreFlight).Call([]reflect.Value{
		reflect.ValueOf(c.instance.ctx), reflect.ValueOf(c.state), reflect.ValueOf(c.assumed), reflect.ValueOf(c.node()),
	})
	return results[len(results)-1].Interface().(*fwk.Status)
}

// preBind takes a failure after a long time for a timeout. Nothing else happens during a call, so
// whatever the plugin waited for could not come.
func (c *cycle) preBind(m *member) *fwk.Status {
	in, begun := c.instance, time.Now()
	plugin, ok := at[kube.PreBindPlugin](in, m, "PreBind")
	if !ok {
		return nil
	}
	status := plugin.PreBind(in.ctx, c.state, c.assumed, c.node())
	if !status.IsSuccess() && time.Since(begun) > time.Second && !in.hasRefusedWrite {
		in.record(in.limitations, "its PreBind waits for something to happen, which the search does not follow")
	}
	return status
}

func (c *cycle) bind(m *member) *fwk.Status {
	if plugin, ok := at[kube.BindPlugin](c.instance, m, "Bind"); ok {
		return plugin.Bind(c.instance.ctx, c.state, c.assumed, c.node())
	}
	return fwk.NewStatus(fwk.Skip)
}

func (c *cycle) postBind(m *member) {
	if plugin, ok := at[kube.PostBindPlugin](c.instance, m, "PostBind"); ok {
		plugin.PostBind(c.instance.ctx, c.state, c.assumed, c.node())
	}
}

func (c *cycle) unreserve(m *member) {
	c.instance.stopWaiting(c.pod.UID)
	if plugin, ok := at[kube.ReservePlugin](c.instance, m, "Unreserve"); ok {
		plugin.Unreserve(c.instance.ctx, c.state, c.assumed, c.node())
	}
}

func (c *cycle) end(isBound bool) {
	if isBound {
		c.activateOthers()
	}
	c.instance.stopWaiting(c.pod.UID)
	delete(c.instance.cycles, c.pod.UID)
}
