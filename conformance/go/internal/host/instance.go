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

// An instance is one plugin that a factory has made, and the cluster that it has been told of.
type instance struct {
	*configured
	ctx    context.Context
	plugin fwk.Plugin
	events []fwk.ClusterEventWithHint

	// Plugins keep the pointer, so the content is replaced.
	snapshot *cache.Snapshot
	factory  *factory
	// What its handlers have heard of, in order.
	heard      []fakeapi.Object
	unreserves []func()

	// The plugin's goroutines reach these through the handle.
	callMutex sync.Mutex
	waiting   []*waitingPod
	activated sets.Set[string]
}

func (c *configured) build() (in *instance, err error) {
	ctx, abort := context.WithCancelCause(context.Background())
	c.mutex.Lock()
	if c.abort != nil {
		c.abort(nil)
	}
	c.abort = abort
	c.mutex.Unlock()
	in = &instance{configured: c, ctx: ctx, snapshot: cache.NewEmptySnapshot(), activated: sets.New[string]()}
	in.factory = newFactory(in)
	args := c.args
	if args != nil {
		args = args.DeepCopyObject()
	}
	in.plugin, err = c.Factory(ctx, args, &Handle{c.handle, in})
	in.events = framework.UnrollWildCardResource()
	if own, ok := in.plugin.(fwk.EnqueueExtensions); ok && err == nil {
		in.events, err = own.EventsToRegister(ctx)
	}
	if err == nil {
		in.factory.SharedInformerFactory.Start(ctx.Done())
		in.settle()
	}
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, fmt.Errorf("making %s: %w", c.name, err)
	}
	return in, nil
}

// A plugin with a goroutine that never blocks is asked after this long. On a busy machine the time
// can pass without the goroutines having run, so their turns count too.
const (
	longestSettling = 100 * time.Millisecond
	fewestTurns     = 20
)

// settle returns once no goroutine can run, and the user's hook has had its say.
func (in *instance) settle() {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for started, turns := time.Now(), 0; turns < fewestTurns || time.Since(started) < longestSettling; turns++ {
		if metrics.Read(runnable); runnable[0].Value.Uint64() == 0 {
			break
		}
		runtime.Gosched()
	}
	if in.Settle != nil {
		in.Settle(in.plugin)
	}
}

// forget undoes all that the instance has been told.
func (in *instance) forget() {
	for _, unreserve := range slices.Backward(in.unreserves) {
		unreserve()
	}
	if in.Reset != nil {
		in.Reset(in.plugin)
	} else {
		for _, object := range slices.Backward(in.heard) {
			in.factory.notify(object, nil)
		}
	}
	in.heard, in.unreserves = nil, nil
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

// publish fills the listers and the API server. A watch that the plugin has opened hears of a
// changed object by an update if `updates` is set, and otherwise as if it had never been there.
func (in *instance) publish(c cluster, updates bool) {
	in.factory.fill(c.listed)
	in.mutex.Lock()
	watched := in.watches.Clone()
	in.mutex.Unlock()
	wanted := byKey(append(slices.DeleteFunc(slices.Clone(c.listed), func(object fakeapi.Object) bool {
		return watched.Has(fakeapi.KindOf(object))
	}), c.heard...))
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

func (in *instance) hear(object fakeapi.Object) {
	in.heard = append(in.heard, object)
	in.factory.notify(nil, object)
}

// enter tells the instance of a cluster. The pods that this scheduler has placed come last, each
// through a cycle of its own, so that a ledger which Reserve keeps has them.
func (in *instance) enter(c cluster) {
	in.publish(c, false)
	echoes := map[string]fakeapi.Object{}
	for _, object := range c.heard {
		if pod, ok := object.(*v1.Pod); ok && pod.Spec.NodeName != "" && slices.ContainsFunc(c.scheduled, sameAs(pod)) {
			echoes[fakeapi.Key(pod)] = pod
		} else {
			in.hear(object)
		}
	}
	for i, pod := range c.scheduled {
		if is[fwk.ReservePlugin](in.plugin) || is[fwk.PermitPlugin](in.plugin) {
			in.setSnapshot(c.nodes, without(c.pods, c.scheduled[i:]))
			in.settle()
			in.admit(pending(pod), pod.Spec.NodeName)
		}
		if echo := echoes[fakeapi.Key(pod)]; echo != nil {
			in.hear(echo)
		}
	}
	in.setSnapshot(c.nodes, c.pods)
	in.settle()
}

// advance takes the instance to a later cluster by the events that lead there.
func (in *instance) advance(c cluster) {
	in.publish(c, true)
	before, after := byKey(in.heard), byKey(c.heard)
	for _, object := range in.heard {
		if after[fakeapi.Key(object)] == nil {
			in.factory.notify(object, nil)
		}
	}
	for _, object := range c.heard {
		if old := before[fakeapi.Key(object)]; old != object {
			in.factory.notify(old, successor(old, object))
		}
	}
	in.heard = slices.Clone(c.heard)
	in.setSnapshot(c.nodes, c.pods)
	in.settle()
}

func sameAs(pod *v1.Pod) func(*v1.Pod) bool {
	return func(other *v1.Pod) bool { return other.UID == pod.UID }
}

func without(pods, some []*v1.Pod) []*v1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return slices.ContainsFunc(some, sameAs(pod)) })
}

func pending(placed *v1.Pod) *v1.Pod {
	pod := fakeapi.Copy(placed)
	pod.Spec.NodeName = ""
	return pod
}
