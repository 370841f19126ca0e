package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/bubble"
	"schedcheck/internal/fakeapi"
	"schedcheck/internal/fingerprint"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A member is one plugin object that a factory has created.
type member struct {
	Plugin
	plugin kube.Plugin
	events []fwk.ClusterEventWithHint
}

// An instance is one object of each plugin of a group, with all that a scheduler keeps for them. Its
// methods run in its bubble.
type instance struct {
	*group
	bubble  *bubble.Bubble
	ctx     context.Context
	abort   context.CancelCauseFunc
	members []*member
	handle  *Handle
	factory *factory
	// Plugins keep this pointer, so the snapshot is overwritten in place.
	snapshot *cache.Snapshot
	// inTree has the in-tree Filter plugins, once a PostFilter has needed them.
	inTree []kube.Plugin
	// cycles has the cycles of the assumed pods.
	cycles map[types.UID]*cycle
	timers timers
	// history has the calls so far, without their order.
	history sets.Set[string]

	// sum is the fingerprint of its state. startedIn is the key of the cluster that it was started
	// in, until something changes that state.
	sum       fingerprint.Sum
	startedIn string
	calling   call

	// The mutex guards the fields below, which the plugins' goroutines reach through the handle.
	callMutex sync.Mutex
	view      cluster
	waiting   []*waitingPod
	outcome
}

// An outcome is what the plugins have read and done during one request.
type outcome struct {
	reads   sets.Set[string]
	effects []wire.Reply
	writeLog
}

// unread returns the parts of the cluster on which the outcome does not depend.
func (o outcome) unread() []string {
	return sets.List(sets.New(snapshot, listers, apiServer).Difference(o.reads))
}

// takeOutcome returns the outcome so far, and begins a new one.
func (in *instance) takeOutcome() outcome {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	taken := in.outcome
	in.outcome = outcome{reads: sets.New[string]()}
	return taken
}

func (in *instance) emit(effect wire.Reply) {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	in.effects = append(in.effects, effect)
}

// member returns the plugin of this name, or else the first.
func (in *instance) member(name string) *member {
	return in.members[max(0, slices.IndexFunc(in.members, func(one *member) bool { return one.Name == name }))]
}

// implements reports whether some plugin of the instance implements one of the extension points.
func (in *instance) implements(points ...string) bool {
	return slices.ContainsFunc(in.members, func(one *member) bool {
		return sets.New(pointsOf(one.plugin)...).HasAny(points...)
	})
}

// start creates the plugins in the cluster, as a scheduler does that starts there.
func (in *instance) start(c cluster) (err error) {
	in.ctx, in.abort = context.WithCancelCause(context.Background())
	in.snapshot, in.cycles, in.history = cache.NewEmptySnapshot(), map[types.UID]*cycle{}, sets.New[string]()
	in.factory = newFactory(in)
	idle, _ := idleHandle()
	in.handle = &Handle{kube.BaseHandle{Handle: idle, Informers: in.factory}, in}
	in.takeOutcome()
	in.fillServer(c)
	in.show(c)
	if in.bubble != nil {
		if in.timers.clock, err = bubble.NewClock(); err != nil {
			return err
		}
	}
	for _, plugin := range in.plugins {
		if err = in.create(plugin); err != nil {
			return fmt.Errorf("creating %s: %w", plugin.Name, err)
		}
	}
	in.factory.SharedInformerFactory.Start(in.ctx.Done())
	in.settle()
	in.isStateful = in.isStateful || len(in.takeOutcome().reads) > 0 || in.implements("postFilter", "reserve", "permit", "preBind", "bind", "postBind")
	in.enter(c)
	if in.bubble != nil {
		in.finishStarting()
		in.sum, in.startedIn = in.fingerprint(nil), c.key
	}
	in.takeOutcome()
	return context.Cause(in.ctx)
}

// fillServer stores the objects that exist before the plugins do. An informer of their own then has
// them once it has synced, which a factory may wait for and the other handlers may rely on.
func (in *instance) fillServer(c cluster) {
	in.server.Clear()
	for _, object := range c.heard {
		if pod, ok := object.(*v1.Pod); !ok || !slices.ContainsFunc(c.scheduled, sameAs(pod)) {
			in.server.Set(fakeapi.Key(object), object)
		}
	}
}

func (in *instance) create(plugin Plugin) (err error) {
	in.calling = call{At: "its factory", Plugin: plugin.Name}
	m := &member{Plugin: plugin, events: framework.UnrollWildCardResource()}
	args := in.args[plugin.Name]
	if args != nil {
		args = args.DeepCopyObject()
	}
	m.plugin, err = plugin.Factory(in.ctx, args, in.handle)
	if own, ok := m.plugin.(kube.EnqueueExtensions); ok && err == nil {
		m.events, err = own.EventsToRegister(in.ctx)
	}
	if err = errors.Join(err, context.Cause(in.ctx)); err != nil {
		return err
	}
	if m.plugin.Name() != plugin.Name {
		return fmt.Errorf("its factory makes a plugin that calls itself %s", m.plugin.Name())
	}
	in.members = append(in.members, m)
	return nil
}

// stop cancels the plugins' context, and calls their Reset hooks.
func (in *instance) stop() {
	// A plugin that has panicked may do so again, which has been reported already.
	defer func() { _ = recover() }()
	in.abort(nil)
	bubble.Settle()
	for _, one := range in.members {
		if one.Reset != nil {
			one.Reset(one.plugin)
		}
	}
}

// settle waits until no other goroutine is runnable, and then calls the user's Settle hooks.
func (in *instance) settle() {
	bubble.Settle()
	for _, one := range in.members {
		if one.Settle != nil {
			one.Settle(one.plugin)
		}
	}
}

// deliver gives a change to the event handlers, also to those of the plugins' own informers.
func (in *instance) deliver(old, new fakeapi.Object, asTombstone bool) {
	new = successor(old, new)
	if new != nil {
		in.server.Set(fakeapi.Key(new), new)
	} else {
		in.server.Set(fakeapi.Key(old), nil)
	}
	in.factory.notify(old, new, asTombstone)
}

// enter gives the objects of the cluster to the event handlers. The pods that this scheduler has
// assigned come last, and each goes through Reserve and Permit first, so that a plugin which counts
// pods there has counted them. A plugin with PreBind or Bind has to learn of those pods from what it
// has written, as it has to after a restart.
func (in *instance) enter(c cluster) {
	in.calling = call{At: "handler"}
	if !in.implements("permit") && (!in.implements("reserve") || in.implements("preBind", "bind")) {
		c.scheduled = nil
	}
	bindings := map[types.UID]fakeapi.Object{}
	for _, object := range c.heard {
		if pod, ok := object.(*v1.Pod); ok && pod.Spec.NodeName != "" && slices.ContainsFunc(c.scheduled, sameAs(pod)) {
			bindings[pod.UID] = pod
		} else if in.server.Get(fakeapi.Key(object)) != nil {
			in.factory.notify(nil, object, false)
		} else {
			in.deliver(nil, object, false)
		}
	}
	for i, pod := range c.scheduled {
		in.show(c.withPods(without(c.pods, c.scheduled[i:])))
		in.settle()
		in.admit(pending(pod), pod.Spec.NodeName, "")
		if binding := bindings[pod.UID]; binding != nil {
			in.deliver(nil, binding, false)
		}
	}
	in.show(c)
	in.settle()
}

func sameAs(pod *v1.Pod) func(*v1.Pod) bool {
	return func(other *v1.Pod) bool { return other.UID == pod.UID }
}

func without(pods, some []*v1.Pod) []*v1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *v1.Pod) bool { return slices.ContainsFunc(some, sameAs(pod)) })
}

func pending(assigned *v1.Pod) *v1.Pod { return assignedTo(assigned, "") }

func assignedTo(pod *v1.Pod, node string) *v1.Pod {
	pod = fakeapi.Copy(pod)
	pod.Spec.NodeName = node
	return pod
}
