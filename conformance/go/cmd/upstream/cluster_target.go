package main

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing/synctest"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

const (
	// A pod that is still being retried after this many seconds is only repeating an error.
	maxRetrySeconds = 100
	maxSteps        = 2000
	// A pause lets the backoff of the pods in unschedulablePods expire, and VolumeBinding's PreBind
	// poll.
	pause = 11 * time.Second
)

// A clusterTarget implements the cluster and framework levels: a whole scheduler, with its
// informers, on an in-memory API server. Its fields need no lock, because only one goroutine uses
// them between two calls of synctest.Wait.
type clusterTarget struct {
	*harness
	head  header
	store *store
	// busy is true while a call of ScheduleOne has not returned, as when it is at a breakpoint.
	busy      bool
	attempted []string
	preemptor string
	// failsNextBind makes the next binding, or the next write of a PreBind, fail.
	failsNextBind atomic.Bool
}

func newClusterTarget(head header) (t *clusterTarget, err error) {
	t = &clusterTarget{head: head}
	if t.store, err = newStore(); err != nil {
		return nil, err
	}
	return t, t.launch()
}

func (t *clusterTarget) launch() error {
	h, err := newHarness(t.head, t.store.client)
	if err != nil {
		return err
	}
	t.harness = h
	t.install(h)
	h.informers.Start(h.ctx.Done())
	return h.WaitForHandlersSync(h.ctx)
}

func (t *clusterTarget) take(step wire.Request) (_ wire.Reply, err error) {
	t.calls, t.attempted = nil, nil
	switch {
	case step.Has("list"):
		return wire.Reply{"objects": t.store.All()}, nil
	case step.Has("restart"):
		t.stop()
		err = t.launch()
	case step.Has("hold"):
		if t.breakpoints.set(step.Text("hold"), step.Text("at")); step.Text("at") == "preempt" {
			t.breakpoints.set(step.Text("hold"), preemptionStart)
		}
	case step.Has("resume") || step.Has("fail"):
		err = t.release(step.Text("resume")+step.Text("fail"), step.Text("at"), step.Has("fail"))
	default:
		_, _, err = t.store.apply(step)
	}
	if err == nil {
		err = t.runUntilIdle()
	}
	if err != nil {
		return nil, err
	}
	return t.report()
}

// release ends a breakpoint. Ending one at Permit makes the pod's wait time out.
func (t *clusterTarget) release(pod, at string, fails bool) error {
	reached := t.breakpoints.release(pod, at, fails)
	if at == "preempt" {
		synctest.Wait()
		t.breakpoints.release(pod, preemptionStart, fails)
	}
	for _, waiting := range t.waitingPods() {
		if at == "permit" && nameOf(waiting.GetPod()) == pod {
			reached = host.Reject(waiting, waiting.GetPendingPlugins()[0], "its time has run out")
		}
	}
	if !reached {
		return fmt.Errorf("%s has not reached its breakpoint at %s", pod, at)
	}
	return nil
}

// reviewWaiting lets the scripts decide again on each pod that waits at Permit. It reports whether
// a wait has ended, and whether some wait has a running timeout.
func (t *clusterTarget) reviewWaiting() (ended, timed bool) {
	for _, waiting := range t.waitingPods() {
		timed = timed || !t.breakpoints.has(nameOf(waiting.GetPod()), "permit")
		for _, plugin := range t.scripts {
			if latest, ok := t.store.Get("Pod/" + waiting.GetPod().Namespace + "/" + waiting.GetPod().Name).(*v1.Pod); ok {
				ended = plugin.review(waiting, latest) || ended
			}
		}
	}
	return ended, timed
}

// attempt runs one scheduling cycle, and reports whether there was a pod to schedule.
func (t *clusterTarget) attempt() bool {
	if t.busy || t.popper.isBlocked() {
		return false
	}
	before, h := t.queue.SchedulingCycle(), t.harness
	t.busy = true
	go func() {
		h.ScheduleOne(h.ctx)
		t.busy = false
	}()
	synctest.Wait()
	popped := t.queue.SchedulingCycle() != before
	if !popped {
		t.popper.block()
	}
	return popped
}

// runUntilIdle runs the scheduler until it is quiescent. Event handlers finish before each Pop, so
// the run is sequential.
func (t *clusterTarget) runUntilIdle() error {
	hasPaused := false
	for steps, seconds := 0, 0; seconds < maxRetrySeconds; steps++ {
		if steps == maxSteps {
			return errors.New("the scheduler does not become idle")
		}
		synctest.Wait()
		flushBackoff(t.queue, logger)
		ended, timed := t.reviewWaiting()
		switch {
		case ended || t.attempt():
			hasPaused = false
		case timed || len(t.queue.PodsInBackoffQ()) > 0:
			seconds++
			time.Sleep(time.Second)
		case hasPaused:
			return nil
		default:
			hasPaused = true
			time.Sleep(pause)
		}
	}
	time.Sleep(pause)
	synctest.Wait()
	return nil
}

func (t *clusterTarget) report() (wire.Reply, error) {
	attempts := map[string]int{}
	for _, name := range t.attempted {
		attempts[name]++
	}
	pods := wire.Reply{}
	for _, object := range t.store.All() {
		if fakeapi.KindOf(object) != "Pod" {
			continue
		}
		pod := object.(*v1.Pod)
		state := wire.Reply{"is": "bound", "node": pod.Spec.NodeName, "attempts": attempts[nameOf(pod)], "rejectors": []string{}}
		if pod.Spec.NodeName == "" {
			state["is"], state["nominated"] = "pending", pod.Status.NominatedNodeName
		}
		if pod.DeletionTimestamp != nil {
			state["is"] = "terminating"
		}
		if entry, ok := t.entryOf(pod); ok {
			state["rejectors"] = sets.List(entry.UnschedulablePlugins.Union(entry.PendingPlugins))
		}
		pods[nameOf(pod)] = state
	}
	dump, err := t.dump(t.store.names)
	return wire.Reply{"pods": pods, "calls": append([]wire.Reply{}, t.calls...), "queue": dump}, err
}
