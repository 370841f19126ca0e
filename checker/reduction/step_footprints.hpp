// The footprint of each step of the reference, for a state in which every object has FIFOs of its
// own. It also has what the monitor reads in order to judge the step, so that no order which is
// left out could show another violation.
//
// A footprint may depend on the state, but only on parts that it lists as read. footprints_test.cpp
// checks on random worlds that steps commute whenever their footprints say so.
#pragma once

#include <functional>

#include "checker/reduction/outlook.hpp"
#include "checker/trace/trace.hpp"
#include "reference/scheduler.hpp"

namespace schedcheck {

/// The properties that read more of the state than the others do.
struct ExtraReaders {
  bool liveness = true;
  /// This stands for no-leaks and preempts-once.
  bool waste = false;
};

class StepFootprints {
 public:
  /// The first two arguments must outlive it.
  StepFootprints(const Scheduler& scheduler, const WorldFacts& facts, ExtraReaders readers);

  /// The footprint of an input that is enabled in the outlook's state.
  Footprint of(const Outlook& outlook, const Input& input) const;
  /// The footprint of a handler's next step, even if the notification has yet to reach the handler.
  Footprint ofHandler(const Outlook& outlook, const Notification& notification) const;

  // Each of these has all that some steps may touch in any state, if they are about these objects.

  Footprint informing(ObjectMask objects) const;
  /// The handlers of nodes, of assigned pods, of the other kinds, and of plugin caches.
  Footprint handlingClusterObjects(ObjectMask objects) const;
  /// The handler of unscheduled pods, and what more it does if the pod is assumed.
  Footprint handlingUnscheduledPods(ObjectMask pods) const;
  Footprint deletingAssumed(ObjectMask pods) const;
  /// Putting the pod in the queue, as its Add and a Requeue do.
  Footprint queueing(ObjectMask pods) const;
  /// The scheduling loop, and all goroutines that it starts.
  Footprint scheduling(ObjectMask pods) const;
  /// The controllers, as they write these objects.
  Footprint controlling(ObjectMask objects) const;
  /// A preemption that has yet to evict these victims.
  Footprint preempting(ObjectMask pods, ObjectMask victims) const;

  /// All that a binding cycle may touch from now on, as long as no pod is popped.
  Footprint restOf(const Outlook& outlook, const Cycle& cycle, bool mayFail) const;

  /// Whether the notification is of the PodScheduled condition from a pod's first failure, and no
  /// plugin reads that. It makes no difference whether the lister's or the queue's copy of the pod
  /// has it: the next patch is either left out, or changes nothing.
  bool isEcho(const Notification& notification) const;

  /// Whether the victim has been evicted, and no other pod can get its name. Evicting it again then
  /// writes nothing, and with Input::findsVictimGone it need not wait for the deletion either.
  bool isLeaving(const State& state, RevisionId victim) const;

  /// Whether a binding cycle that has passed Permit can fail for no fault of the API server.
  bool hasBindPlugins() const { return hasBindPlugins_; }

  /// If set, it is applied to the footprint of each step. Tests plant a fault with it.
  std::function<void(StepKind, Footprint&)> tamper;

 private:
  Footprint ofStep(const Outlook& outlook, Step step) const;
  Footprint ofPop(const State& state) const;
  Footprint ofAttempt(const State& state, const Cycle& cycle) const;
  Footprint ofCycleStep(const Outlook& outlook, const Cycle& cycle) const;
  Footprint ofRequeue(const State& state, const Cycle& cycle) const;
  Footprint ofPreemptionStep(const State& state, const Preemption& preemption) const;
  Footprint ofCacheWrite(const State& state, const Notification& notification) const;
  Footprint ofUnscheduledPod(const Outlook& outlook, const Notification& notification) const;
  Footprint ofRelease(const Outlook& outlook, RevisionId pod, bool skipsSome) const;
  Footprint ofMove(const Outlook& outlook, const EventInstance& event) const;

  Footprint waking(ObjectMask pods, ObjectMask lastVictims) const;
  Footprint waking(const State& state, ObjectMask pods) const;
  Footprint tracking(Part part, ObjectMask pods) const;
  Footprint tracking(ObjectMask pods) const;
  Footprint parking() const;
  Footprint nominating(ObjectMask pods) const;
  Footprint replacingEntry(const State& state, RevisionId pod) const;
  Footprint waitingAtPermit(ObjectMask pods) const;
  Footprint bindingCall(ObjectMask pods) const;
  Footprint acting() const;
  Footprint activatingOthers() const;
  Footprint forgetting(ObjectMask pods) const;
  Footprint racingWithPop(const State& state, ObjectMask pod) const;
  Footprint patching(const State& state, const Cycle& cycle) const;

  const Scheduler& scheduler_;
  const Framework& framework_;
  const RevisionStore& revisions_;
  const Release& release_;
  const WorldFacts& facts_;
  ExtraReaders readers_;
  bool hasPermit_;
  bool hasBindPlugins_;
  /// True if what happens to one pod in the queue can affect the others, or if any event can
  /// requeue a pod. The queue then counts as one object.
  bool isQueueShared_;
  bool ignoresEchoes_;
  /// freeRoom if liveness is checked and one pod can take another's room, and otherwise nothing.
  ObjectMask room_;
};

}  // namespace schedcheck
