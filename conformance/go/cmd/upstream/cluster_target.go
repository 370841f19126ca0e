package main

import (
	"errors"
	"fmt"
	"sync"
	"testing/synctest"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

const (
	// Pods that are still retried after this long only repeat their errors.
	patienceSeconds = 100
	mostSteps       = 2000
)

// A clusterTarget is the cluster and the framework level: a whole scheduler, with its informers, on
// an API server in memory. Its fields are touched by one goroutine between two calls of
// synctest.Wait.
type clusterTarget struct {
	*rig
	head  header
	store *store
	// The scheduling loop is held.
	busy      bool
	attempted []string
	preemptor string
	// The pods whose next binding fails.
	doomed sync.Map
}

func newClusterTarget(head header) (t *clusterTarget, err error) {
	t = &clusterTarget{head: head}
	if t.store, err = newStore(); err != nil {
		return nil, err
	}
	return t, t.launch()
}

func (t *clusterTarget) launch() error {
	r, err := newRig(t.head, t.store.client)
	if err != nil {
		return err
	}
	t.rig = r
	t.install(r)
	r.informers.Start(r.ctx.Done())
	return r.WaitForHandlersSync(r.ctx)
}

func (t *clusterTarget) take(step wire.Request) (_ wire.Reply, err error) {
	t.calls, t.attempted = nil, nil
	switch {
	case step.Has("restart"):
		t.stop()
		err = t.launch()
	case step.Has("hold"):
		t.holds.set(step.Text("hold"), step.Text("at"))
	case step.Has("resume") || step.Has("fail"):
		err = t.lift(step.Text("resume")+step.Text("fail"), step.Text("at"), step.Has("fail"))
	default:
		_, _, err = t.store.apply(step)
	}
	if err == nil {
		err = t.rest()
	}
	if err != nil {
		return nil, err
	}
	return t.report()
}

func (t *clusterTarget) lift(pod, at string, fails bool) error {
	reached := t.holds.lift(pod, at, fails)
	for _, waiting := range t.waitingPods() {
		if at == "permit" && nameOf(waiting.GetPod()) == pod {
			reached = waiting.Reject(waiting.GetPendingPlugins()[0], "its time has run out")
		}
	}
	if !reached {
		return fmt.Errorf("%s has not come to its hold at %s", pod, at)
	}
	return nil
}

// reviewWaiting reports whether a wait at Permit has ended, and whether one is running out.
func (t *clusterTarget) reviewWaiting() (ended, timed bool) {
	for _, waiting := range t.waitingPods() {
		timed = timed || !t.holds.has(nameOf(waiting.GetPod()), "permit")
		for _, plugin := range t.scripts {
			if latest, ok := t.store.Get("Pod/" + waiting.GetPod().Namespace + "/" + waiting.GetPod().Name).(*v1.Pod); ok {
				ended = plugin.review(waiting, latest) || ended
			}
		}
	}
	return ended, timed
}

// attempt runs one turn of the scheduling loop, and reports whether there was a pod for it.
func (t *clusterTarget) attempt() bool {
	if t.busy {
		return false
	}
	before, r := t.queue.SchedulingCycle(), t.rig
	t.busy = true
	go func() {
		r.ScheduleOne(r.ctx)
		t.busy = false
	}()
	synctest.Wait()
	return t.queue.SchedulingCycle() != before
}

// rest runs the scheduler until it can do no more. Handlers finish before each Pop.
func (t *clusterTarget) rest() error {
	for steps, seconds := 0, 0; seconds < patienceSeconds; steps++ {
		if steps == mostSteps {
			return errors.New("the scheduler does not come to rest")
		}
		synctest.Wait()
		flushBackoff(t.queue, logger)
		ended, timed := t.reviewWaiting()
		if ended || t.attempt() {
			continue
		}
		if !timed && len(t.queue.PodsInBackoffQ()) == 0 {
			break
		}
		seconds++
		time.Sleep(time.Second)
	}
	// The backoff of parked pods elapses.
	time.Sleep(11 * time.Second)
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
