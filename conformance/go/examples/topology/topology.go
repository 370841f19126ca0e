// Package topology is an example: a plugin with a cache that a ticker refreshes. An agent on each
// node lists the CPUs of its NUMA zones in an annotation, and a pod needs one zone that is large
// enough for it.
package topology

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/util"
)

const (
	// Name is the plugin's name.
	Name   = "Topology"
	zones  = "example.com/numa-zones"
	wants  = "example.com/numa-cpus"
	period = 10 * time.Second
)

// A fault is a mistake that the tests plant in the plugin.
type fault int

const (
	none             fault = iota
	reliesOnEvents         // A node's events wake the pod, and the refresh does not.
	neverForgets           // The refresh keeps the entry of a node that has lost its annotation.
	firesOnce              // A timer that is never reset takes the place of the ticker.
	ignoresNewNodes        // The refresh wakes pods only if a node that it knew has grown.
	trustsGeneration       // The refresh skips a node whose generation is unchanged.
)

// An entry is what the cache knows about a node.
type entry struct {
	largest    int
	generation int64
}

type plugin struct {
	handle fwk.Handle
	nodes  listers.NodeLister
	fault  fault

	mutex    sync.Mutex
	cache    map[string]entry
	rejected map[string]*v1.Pod
}

// New creates the correct plugin.
func New(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(ctx, handle, none)
}

func build(ctx context.Context, handle fwk.Handle, f fault) (fwk.Plugin, error) {
	p := &plugin{
		handle:   handle,
		nodes:    handle.SharedInformerFactory().Core().V1().Nodes().Lister(),
		fault:    f,
		cache:    map[string]entry{},
		rejected: map[string]*v1.Pod{},
	}
	go p.run(ctx)
	return p, nil
}

func (p *plugin) run(ctx context.Context) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			p.refresh()
		}
		if p.fault == firesOnce {
			return
		}
	}
}

// largestZone parses a list such as "4,8". It ignores anything that is not a number.
func largestZone(list string) (largest int) {
	for word := range strings.SplitSeq(list, ",") {
		if cpus, err := strconv.Atoi(word); err == nil {
			largest = max(largest, cpus)
		}
	}
	return largest
}

// refresh rebuilds the cache, and activates the rejected pods if any node has gained room.
func (p *plugin) refresh() {
	nodes, err := p.nodes.List(labels.Everything())
	if err != nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fresh := map[string]entry{}
	if p.fault == neverForgets {
		maps.Copy(fresh, p.cache)
	}
	grown := false
	for _, node := range nodes {
		list, annotated := node.Annotations[zones]
		if !annotated {
			continue
		}
		old, known := p.cache[node.Name]
		if p.fault == trustsGeneration && known && old.generation == node.Generation {
			fresh[node.Name] = old
			continue
		}
		fresh[node.Name] = entry{largestZone(list), node.Generation}
		if fresh[node.Name].largest > old.largest && (known || p.fault != ignoresNewNodes) {
			grown = true
		}
	}
	p.cache = fresh
	if grown && len(p.rejected) > 0 && p.fault != reliesOnEvents {
		p.handle.Activate(klog.Background(), p.rejected)
		p.rejected = map[string]*v1.Pod{}
	}
}

func (*plugin) Name() string { return Name }

func (p *plugin) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	cpus, err := strconv.Atoi(pod.Annotations[wants])
	if err != nil {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.cache[node.Node().Name].largest >= cpus {
		return nil
	}
	p.rejected[string(pod.UID)] = pod
	return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "no zone is large enough")
}

func (p *plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	// The cache can know a node before the snapshot does, so a new node must wake the pod too.
	onNodes := fwk.Add
	if p.fault == reliesOnEvents {
		onNodes |= fwk.UpdateNodeAnnotation
	}
	return []fwk.ClusterEventWithHint{
		{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: onNodes}},
		{Event: fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.Update}, QueueingHintFn: afterPodChange},
	}, nil
}

func afterPodChange(_ klog.Logger, pod *v1.Pod, oldObject, newObject any) (fwk.QueueingHint, error) {
	old, new, err := util.As[*v1.Pod](oldObject, newObject)
	if err != nil || (new.UID == pod.UID && old.Annotations[wants] != new.Annotations[wants]) {
		return fwk.Queue, err
	}
	return fwk.QueueSkip, nil
}
