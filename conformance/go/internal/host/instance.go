package host

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/fakeapi"
)

// An instance is one plugin object that the factory has created, with the cluster that it has been
// shown.
type instance struct {
	*loadedPlugin
	ctx    context.Context
	plugin fwk.Plugin
	events []fwk.ClusterEventWithHint

	// Plugins keep this pointer, so the snapshot is overwritten in place.
	snapshot *cache.Snapshot
	factory  *factory
	// delivered has the objects that the plugin's event handlers have received, in order.
	delivered  []fakeapi.Object
	unreserves []func()

	// The mutex guards the fields below, which the plugin's goroutines reach through the handle.
	callMutex sync.Mutex
	waiting   []*waitingPod
	activated sets.Set[string]
}

// build creates a new instance, and cancels the context of the previous one.
func (p *loadedPlugin) build() (in *instance, err error) {
	ctx, abort := context.WithCancelCause(context.Background())
	p.mutex.Lock()
	if p.abort != nil {
		p.abort(nil)
	}
	p.abort = abort
	p.mutex.Unlock()
	in = &instance{loadedPlugin: p, ctx: ctx, snapshot: cache.NewEmptySnapshot(), activated: sets.New[string]()}
	in.factory = newFactory(in)
	args := p.args
	if args != nil {
		args = args.DeepCopyObject()
	}
	in.plugin, err = p.Factory(ctx, args, &Handle{p.handle, in})
	in.events = framework.UnrollWildCardResource()
	if own, ok := in.plugin.(fwk.EnqueueExtensions); ok && err == nil {
		in.events, err = own.EventsToRegister(ctx)
	}
	if err == nil {
		in.factory.SharedInformerFactory.Start(ctx.Done())
		in.settle()
	}
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, fmt.Errorf("creating %s: %w", p.name, err)
	}
	return in, nil
}

// settle gives up on a goroutine that never blocks after both this much time and this many yields.
// Time alone is not enough, since on a busy machine it can pass without the goroutine having run.
const (
	maxSettleTime = 100 * time.Millisecond
	minYields     = 20
)

// settle waits until no other goroutine is runnable, and then calls the user's Settle hook.
func (in *instance) settle() {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for started, yields := time.Now(), 0; yields < minYields || time.Since(started) < maxSettleTime; yields++ {
		if metrics.Read(runnable); runnable[0].Value.Uint64() == 0 {
			break
		}
		runtime.Gosched()
	}
	if in.Settle != nil {
		in.Settle(in.plugin)
	}
}

// forget makes the instance reusable. It unreserves every pod, and then calls the user's Reset hook
// or, without one, delivers a Delete for every object.
func (in *instance) forget() {
	for _, unreserve := range slices.Backward(in.unreserves) {
		unreserve()
	}
	if in.Reset != nil {
		in.Reset(in.plugin)
	} else {
		for _, object := range slices.Backward(in.delivered) {
			in.factory.notify(object, nil)
		}
	}
	in.delivered, in.unreserves = nil, nil
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	in.waiting = nil
}

func (in *instance) setSnapshot(nodes []*v1.Node, pods []*v1.Pod) {
	var ownNodes []*v1.Node
	var ownPods []*v1.Pod
	for _, node := range nodes {
		ownNodes = append(ownNodes, fakeapi.Copy(node))
	}
	for _, pod := range pods {
		ownPods = append(ownPods, fakeapi.Copy(pod))
	}
	*in.snapshot = *cache.NewSnapshot(ownPods, ownNodes)
}

func byKey(objects []fakeapi.Object) map[string]fakeapi.Object {
	filed := map[string]fakeapi.Object{}
	for _, object := range objects {
		filed[fakeapi.Key(object)] = object
	}
	return filed
}

// publish fills the listers and the API server. A watch that the plugin has opened sees a changed
// object as an update if `updates` is set, and as a deletion and a creation otherwise.
func (in *instance) publish(c cluster, updates bool) {
	in.factory.fill(c.listed)
	in.mutex.Lock()
	watched := in.watches.Clone()
	in.mutex.Unlock()
	wanted := byKey(append(slices.DeleteFunc(slices.Clone(c.listed), func(object fakeapi.Object) bool {
		return watched.Has(fakeapi.KindOf(object))
	}), c.delivered...))
	for _, stored := range in.server.All() {
		key := fakeapi.Key(stored)
		if next := wanted[key]; next == stored {
			delete(wanted, key)
		} else if next != nil && updates {
			wanted[key] = successor(stored, next)
		} else {
			in.server.Set(key, nil)
		}
	}
	for _, key := range sets.List(sets.KeySet(wanted)) {
		in.server.Set(key, wanted[key])
	}
	in.settle()
}

func (in *instance) deliver(object fakeapi.Object) {
	in.delivered = append(in.delivered, object)
	in.factory.notify(nil, object)
}

// enter shows a cluster to an instance that has seen none. The pods that this scheduler has
// assigned come last. Each goes through Reserve and Permit before its binding is delivered, so that
// a plugin which counts pods in Reserve has counted them.
func (in *instance) enter(c cluster) {
	in.publish(c, false)
	bindings := map[string]fakeapi.Object{}
	for _, object := range c.delivered {
		if pod, ok := object.(*v1.Pod); ok && pod.Spec.NodeName != "" && slices.ContainsFunc(c.scheduled, sameAs(pod)) {
			bindings[fakeapi.Key(pod)] = pod
		} else {
			in.deliver(object)
		}
	}
	for i, pod := range c.scheduled {
		if is[fwk.ReservePlugin](in.plugin) || is[fwk.PermitPlugin](in.plugin) {
			in.setSnapshot(c.nodes, without(c.pods, c.scheduled[i:]))
			in.settle()
			in.admit(pending(pod), pod.Spec.NodeName)
		}
		if binding := bindings[fakeapi.Key(pod)]; binding != nil {
			in.deliver(binding)
		}
	}
	in.setSnapshot(c.nodes, c.pods)
	in.settle()
}

// advance moves the instance to a later cluster, by delivering the events that lead there.
func (in *instance) advance(c cluster) {
	in.publish(c, true)
	before, after := byKey(in.delivered), byKey(c.delivered)
	for _, object := range in.delivered {
		if after[fakeapi.Key(object)] == nil {
			in.factory.notify(object, nil)
		}
	}
	for _, object := range c.delivered {
		if old := before[fakeapi.Key(object)]; old != object {
			in.factory.notify(old, successor(old, object))
		}
	}
	in.delivered = slices.Clone(c.delivered)
	in.setSnapshot(c.nodes, c.pods)
	in.settle()
}

func sameAs(pod *v1.Pod) func(*v1.Pod) bool {
	return func(other *v1.Pod) bool { return other.UID == pod.UID }
}

func without(pods, some []*v1.Pod) []*v1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return slices.ContainsFunc(some, sameAs(pod)) })
}

func pending(assigned *v1.Pod) *v1.Pod {
	pod := fakeapi.Copy(assigned)
	pod.Spec.NodeName = ""
	return pod
}
