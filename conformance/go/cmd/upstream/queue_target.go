package main

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	clocktesting "k8s.io/utils/clock/testing"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

const unschedulableFlushPeriod = 30

// A queueTarget implements the queue level: upstream's PriorityQueue on a fake clock.
type queueTarget struct {
	*harness
	store   *store
	clock   *clocktesting.FakeClock
	seconds int64
	// latest has the last revision of each pod, even if the pod is deleted.
	latest   map[string]*v1.Pod
	inFlight []*inFlightPod
}

// An inFlightPod has been popped, and has not been rejected or marked as done yet.
type inFlightPod struct {
	entry  *framework.QueuedPodInfo
	latest *v1.Pod
}

func newQueueTarget(head header) (t *queueTarget, err error) {
	t = &queueTarget{clock: clocktesting.NewFakeClock(time.Unix(0, 0)), latest: map[string]*v1.Pod{}}
	if t.store, err = newStore(); err == nil {
		t.harness, err = newHarness(head, t.store.client, scheduler.WithClock(t.clock))
	}
	return t, err
}

// eventOf translates the protocol's names of a resource and of actions into a ClusterEvent.
func eventOf(resource string, actions ...string) fwk.ClusterEvent {
	event := fwk.ClusterEvent{Resource: fwk.EventResource(resource)}
	if resource == "TargetPod" || resource == "UnschedulablePod" {
		event.Resource = ownPod
	}
	for _, named := range host.Named {
		if path.Base(string(named)) == resource {
			event.Resource = named
		}
	}
	for _, action := range append(slices.Clone(host.Actions), fwk.All) {
		if slices.Contains(actions, action.String()) {
			event.ActionType |= action
		}
	}
	return event
}

func (t *queueTarget) take(step wire.Request) (reply wire.Reply, err error) {
	// The clock advances with each step, because pods with equal timestamps would be popped in any
	// order.
	t.clock.Step(time.Microsecond)
	t.calls = nil
	reply = wire.Reply{}
	switch {
	case step.Has("pop"):
		reply["popped"], err = t.pop()
	case step.Has("reject") || step.Has("done"):
		err = t.finish(step)
	case step.Has("event"):
		err = t.emitEvent(step)
	case step.Has("activate"):
		t.queue.Activate(logger, map[string]*v1.Pod{"": t.latest[step.Text("activate")]})
	case step.Has("nominate"):
		pod := t.latest[step.Text("nominate")]
		if at := t.inFlightIndex(step.Text("nominate")); at >= 0 {
			pod = t.inFlight[at].latest
		}
		t.queue.AddNominatedPod(logger, &framework.PodInfo{Pod: pod},
			&fwk.NominatingInfo{NominatingMode: fwk.ModeOverride, NominatedNodeName: step.Text("node")})
	case step.Has("wait"):
		err = t.wait(step["wait"])
	default:
		err = t.change(step)
	}
	if err == nil {
		reply["queue"], err = t.dump(t.store.names)
	}
	return reply, err
}

func (t *queueTarget) change(step wire.Request) error {
	before, after, err := t.store.apply(step)
	if err != nil || before == after {
		return err
	}
	lister := t.informers.Core().V1().Pods().Informer().GetIndexer()
	if after == nil {
		defer t.remove(before.(*v1.Pod))
		return lister.Delete(before)
	}
	pod := after.(*v1.Pod)
	t.latest[nameOf(pod)] = pod
	for _, one := range t.inFlight {
		if one.latest.UID == pod.UID {
			one.latest = pod
		}
	}
	if err = lister.Update(pod); before == nil {
		t.add(pod)
	} else {
		t.update(before.(*v1.Pod), pod)
	}
	return err
}

func (t *queueTarget) pop() (string, error) {
	if t.popper.isBlocked() {
		return "nothing", nil
	}
	popped, err := t.queue.Pop(logger)
	entry, _ := any(popped).(*framework.QueuedPodInfo)
	if entry == nil {
		t.popper.block()
		return "nothing", err
	}
	t.inFlight = append(t.inFlight, &inFlightPod{entry, entry.Pod})
	return nameOf(entry.Pod), err
}

func (t *queueTarget) inFlightIndex(pod string) int {
	return slices.IndexFunc(t.inFlight, func(one *inFlightPod) bool { return nameOf(one.latest) == pod })
}

// finish does what the failure handler or the binding cycle does to the queue.
func (t *queueTarget) finish(step wire.Request) error {
	name := step.Text("reject") + step.Text("done")
	at := t.inFlightIndex(name)
	if at < 0 {
		return fmt.Errorf("%s has not been popped", name)
	}
	entry, latest := t.inFlight[at].entry, t.inFlight[at].latest
	t.inFlight = slices.Delete(t.inFlight, at, at+1)
	if step.Has("done") {
		t.queue.Done(latest.UID)
		if stored := t.store.Get(fakeapi.Key(latest)); step.Has("node") && stored != nil && stored.GetUID() == latest.UID {
			bound := fakeapi.Copy(latest)
			bound.Spec.NodeName = step.Text("node")
			t.store.put(fakeapi.Key(bound), bound)
			t.remove(latest)
			return t.informers.Core().V1().Pods().Informer().GetIndexer().Update(bound)
		}
		return nil
	}
	var by, pending []string
	var stale bool
	if err := step.Read(map[string]any{"by": &by, "pending": &pending, "stale": &stale}); err != nil {
		return err
	}
	clearRejectors(entry)
	entry.UnschedulablePlugins, entry.PendingPlugins = sets.New(by...), sets.New(pending...)
	if !stale {
		entry.PodInfo, _ = framework.NewPodInfo(latest)
	}
	if err := t.requeue(entry); err != nil {
		logger.Error(err, "The queue did not take the pod back")
	}
	return nil
}

func (t *queueTarget) emitEvent(step wire.Request) error {
	bare := &metav1.PartialObjectMetadata{}
	labelled := bare.DeepCopy()
	event := eventOf(step.Text("event"), step.Text("action"))
	err := step.Read(map[string]any{"labels": &labelled.Labels})
	var old, new any = bare, labelled
	switch event.ActionType {
	case fwk.Add:
		old = nil
	case fwk.Delete:
		old, new = labelled, nil
	}
	t.queue.MoveAllToActiveOrBackoffQueue(logger, event, old, new, nil)
	return err
}

func (t *queueTarget) wait(seconds json.RawMessage) error {
	var left int
	err := json.Unmarshal(seconds, &left)
	for ; left > 0; left-- {
		t.seconds++
		t.clock.SetTime(time.Unix(t.seconds, 0))
		if flushBackoff(t.queue, logger); t.seconds%unschedulableFlushPeriod == 0 {
			flushUnschedulable(t.queue, logger)
		}
	}
	return err
}
