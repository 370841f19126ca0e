package main

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/backend/queue"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/wire"
)

// holds stop pods at points of the scheduler, so that a case can force a race.
type holds struct {
	mutex sync.Mutex
	stops map[[2]string]*stop
}

type stop struct {
	lifted         chan struct{}
	reached, fails bool
}

func (h *holds) set(pod, at string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.stops == nil {
		h.stops = map[[2]string]*stop{}
	}
	h.stops[[2]string{pod, at}] = &stop{lifted: make(chan struct{})}
}

func (h *holds) has(pod, at string) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.stops[[2]string{pod, at}] != nil
}

// pass blocks while the pod is held there, and reports whether its call is to succeed.
func (h *holds) pass(pod, at string) bool {
	h.mutex.Lock()
	one := h.stops[[2]string{pod, at}]
	if one != nil {
		one.reached = true
	}
	h.mutex.Unlock()
	if one == nil {
		return true
	}
	<-one.lifted
	return !one.fails
}

// lift reports whether the pod had come to its stop.
func (h *holds) lift(pod, at string, fails bool) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	one := h.stops[[2]string{pod, at}]
	if one == nil {
		return false
	}
	delete(h.stops, [2]string{pod, at})
	one.fails = fails
	close(one.lifted)
	return one.reached
}

func (h *holds) failAll() {
	for key := range h.stops {
		h.lift(key[0], key[1], true)
	}
}

// A heldQueue has the stops that lie next to a call to the queue.
type heldQueue struct {
	queue.SchedulingQueue
	target *clusterTarget
	rig    *rig
}

func (q heldQueue) requeue(entry *framework.QueuedPodInfo) error {
	q.rig.holds.pass(nameOf(entry.Pod), "requeue")
	return q.rig.requeue(entry)
}

// AddNominatedPod is the failure handler's last call before it patches the status.
func (q heldQueue) AddNominatedPod(logger klog.Logger, pod fwk.PodInfo, where *fwk.NominatingInfo) {
	q.SchedulingQueue.AddNominatedPod(logger, pod, where)
	q.rig.holds.pass(nameOf(pod.GetPod()), "status")
}

// Done is a binding cycle's last call before PreBind.
func (q heldQueue) Done(uid types.UID) {
	q.SchedulingQueue.Done(uid)
	name := q.target.store.names[uid]
	if q.rig.Cache.Dump().AssumedPods.Has(string(uid)) && !q.rig.holds.pass(name, "bind") {
		q.target.doomed.Store(name, true)
	}
}

// install puts the stops into a new scheduler.
func (t *clusterTarget) install(r *rig) {
	r.SchedulingQueue = heldQueue{r.SchedulingQueue, t, r}
	attempt, handleFailure := r.SchedulePod, r.FailureHandler
	r.SchedulePod = func(ctx context.Context, profile framework.Framework, state fwk.CycleState, entry *framework.QueuedPodInfo) (scheduler.ScheduleResult, error) {
		t.attempted = append(t.attempted, nameOf(entry.Pod))
		t.preemptor = nameOf(entry.Pod)
		result, err := attempt(ctx, profile, state, entry)
		if err == nil {
			r.holds.pass(nameOf(entry.Pod), "filter")
		}
		return result, err
	}
	r.FailureHandler = func(ctx context.Context, profile framework.Framework, entry *framework.QueuedPodInfo, status *fwk.Status, where *fwk.NominatingInfo, start time.Time) {
		if where != nil && where.NominatedNodeName != "" {
			r.holds.pass(nameOf(entry.Pod), "preempt")
		}
		r.holds.pass(nameOf(entry.Pod), "failure")
		handleFailure(ctx, profile, entry, status, where, start)
	}
	t.store.OnWrite = func(kind string, what *request.RequestInfo, body []byte) (any, error) {
		passes := true
		if what.Subresource == "binding" {
			_, fails := t.doomed.LoadAndDelete(wire.PodName(what.Namespace, what.Name))
			passes = !fails
		} else if bytes.Contains(body, []byte("PreemptionByScheduler")) {
			// An eviction gets this far before the next pod is popped.
			preemptor := t.preemptor
			passes = r.holds.pass(preemptor, "preempt") && r.holds.pass(preemptor, "evict")
		}
		if !passes || r.ctx.Err() != nil {
			// The scheduler would retry an error that looks transient.
			return nil, apierrors.NewForbidden(v1.Resource(what.Resource), what.Name, errors.New("the case makes this call fail"))
		}
		return t.store.write(kind, what, body)
	}
}
