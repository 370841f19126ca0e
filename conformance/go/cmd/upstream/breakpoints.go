package main

import (
	"bytes"
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/backend/queue"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/fakeapi"
)

// The point `preempt` stops both the failure handler and the preemption's goroutine. The latter has
// this point of its own, so that it can be released second, as it is in the reference.
const preemptionStart = "start of the preemption"

// breakpoints block pods at given points of the scheduler, so that a case can force a race. They
// are keyed by the pod and the point.
type breakpoints struct {
	mutex  sync.Mutex
	active map[[2]string]*breakpoint
}

type breakpoint struct {
	released       chan struct{}
	reached, fails bool
}

func (b *breakpoints) set(pod, at string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.active == nil {
		b.active = map[[2]string]*breakpoint{}
	}
	b.active[[2]string{pod, at}] = &breakpoint{released: make(chan struct{})}
}

func (b *breakpoints) has(pod, at string) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.active[[2]string{pod, at}] != nil
}

// wait blocks while the pod has a breakpoint at this point, and reports whether the call should
// succeed.
func (b *breakpoints) wait(pod, at string) bool {
	b.mutex.Lock()
	point := b.active[[2]string{pod, at}]
	if point != nil {
		point.reached = true
	}
	b.mutex.Unlock()
	if point == nil {
		return true
	}
	<-point.released
	return !point.fails
}

// release removes a breakpoint, and reports whether the pod had reached it.
func (b *breakpoints) release(pod, at string, fails bool) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	point := b.active[[2]string{pod, at}]
	if point == nil {
		return false
	}
	delete(b.active, [2]string{pod, at})
	point.fails = fails
	close(point.released)
	return point.reached
}

func (b *breakpoints) failAll() {
	for key := range b.active {
		b.release(key[0], key[1], true)
	}
}

// A breakpointQueue wraps the scheduling queue, to add the breakpoints that are next to its calls.
type breakpointQueue struct {
	queue.SchedulingQueue
	target  *clusterTarget
	harness *harness
}

func (q breakpointQueue) requeue(entry *framework.QueuedPodInfo) error {
	q.harness.breakpoints.wait(nameOf(entry.Pod), "requeue")
	return q.harness.requeue(entry)
}

// AddNominatedPod is the failure handler's last call before it patches the status.
func (q breakpointQueue) AddNominatedPod(logger klog.Logger, pod fwk.PodInfo, where *fwk.NominatingInfo) {
	q.SchedulingQueue.AddNominatedPod(logger, pod, where)
	q.harness.breakpoints.wait(nameOf(pod.GetPod()), "status")
}

// NominatedPodsForNode is the first call of a preemption's goroutine. Filter calls it too, and only
// the stack tells the two apart.
func (q breakpointQueue) NominatedPodsForNode(node string) []fwk.PodInfo {
	preemptor := q.target.preemptor
	if q.harness.breakpoints.has(preemptor, preemptionStart) && bytes.Contains(debug.Stack(), []byte("getLowerPriorityNominatedPods")) {
		q.harness.breakpoints.wait(preemptor, preemptionStart)
	}
	return q.SchedulingQueue.NominatedPodsForNode(node)
}

// Done is a binding cycle's last call before PreBind.
func (q breakpointQueue) Done(uid types.UID) {
	q.SchedulingQueue.Done(uid)
	name := q.target.store.names[uid]
	if q.harness.Cache.Dump().AssumedPods.Has(string(uid)) && !q.harness.breakpoints.wait(name, "bind") {
		q.target.failsNextBind.Store(true)
	}
}

// observed returns a SchedulePod function that reports each attempt to `after`. Up to 1.35 its
// argument is the pod, and later the pod's entry in the queue.
func observed[Argument any](
	attempt func(context.Context, framework.Framework, fwk.CycleState, Argument) (scheduler.ScheduleResult, error),
	after func(pod *v1.Pod, fits bool),
) func(context.Context, framework.Framework, fwk.CycleState, Argument) (scheduler.ScheduleResult, error) {
	return func(ctx context.Context, profile framework.Framework, state fwk.CycleState, argument Argument) (scheduler.ScheduleResult, error) {
		result, err := attempt(ctx, profile, state, argument)
		pod, isPod := any(argument).(*v1.Pod)
		if !isPod {
			pod = any(argument).(*framework.QueuedPodInfo).Pod
		}
		after(pod, err == nil)
		return result, err
	}
}

// install adds the breakpoints to a new scheduler, by wrapping its queue, its SchedulePod and
// FailureHandler functions, and its writes to the API server.
func (t *clusterTarget) install(h *harness) {
	h.SchedulingQueue = breakpointQueue{h.SchedulingQueue, t, h}
	for _, profile := range h.Profiles {
		profile.SetPodNominator(h.SchedulingQueue)
	}
	h.SchedulePod = observed(h.SchedulePod, func(pod *v1.Pod, fits bool) {
		t.attempted = append(t.attempted, nameOf(pod))
		t.preemptor = nameOf(pod)
		if fits {
			h.breakpoints.wait(nameOf(pod), "filter")
		}
	})
	handleFailure := h.FailureHandler
	h.FailureHandler = func(ctx context.Context, profile framework.Framework, entry *framework.QueuedPodInfo, status *fwk.Status, where *fwk.NominatingInfo, start time.Time) {
		if where != nil && where.NominatedNodeName != "" {
			h.breakpoints.wait(nameOf(entry.Pod), "preempt")
		}
		h.breakpoints.wait(nameOf(entry.Pod), "failure")
		handleFailure(ctx, profile, entry, status, where, start)
	}
	t.store.OnWrite = func(what fakeapi.Write) (any, error) {
		passes := true
		if what.Subresource == "binding" || what.Kind != "Pod" {
			// Only the binding cycle that has just been released is running, so this write is its
			// first.
			passes = !t.failsNextBind.Swap(false)
		} else if bytes.Contains(what.Body, []byte("PreemptionByScheduler")) {
			// An eviction gets here before the next pod is popped, so the pod of the latest attempt
			// is its preemptor.
			preemptor := t.preemptor
			passes = h.breakpoints.wait(preemptor, preemptionStart) && h.breakpoints.wait(preemptor, "evict")
		}
		if !passes || h.ctx.Err() != nil {
			// The scheduler would retry an error that looks transient.
			return nil, apierrors.NewForbidden(v1.Resource(what.Resource), what.Name, errors.New("the case makes this call fail"))
		}
		return t.store.write(what)
	}
}
