// The queue level of the reference target: the reference's scheduling queue on its own, with a
// logical clock. The steps of a case stand in for the event handlers and the scheduling cycle.
#pragma once

#include <map>

#include "checker/trace/trace.hpp"
#include "conformance/cases/target.hpp"
#include "reference/context.hpp"

namespace schedcheck::conformance {

/// Returns the `queue` key of an observation.
Value dumpOf(const RevisionStore& revisions, const QueueState& queue);

/// Returns the case's configuration without the default plugins, except the queue sort and the
/// binder, so that only its scripts reject pods and register for events.
SchedulerConfig queueConfigOf(const Scenario& scenario);

class ReferenceQueue {
 public:
  /// The testbed must outlive the queue.
  explicit ReferenceQueue(Testbed& testbed)
      : testbed_(testbed), state_(testbed.scheduler.start(ObjectSetId::Empty, true)) {}

  Observation take(const ScenarioStep& step);

 private:
  /// A pod that has been popped, and has not been rejected or marked as done yet.
  struct InFlightPod {
    QueuedPodInfo popped;
    RevisionId latest;
  };

  Context context() {
    return {testbed_.scheduler.framework(), testbed_.revisions, state_, stepLog_};
  }
  std::vector<InFlightPod>::iterator findInFlight(const ObjectKey& pod);
  void change(const Change& change);
  Value pop();
  void operate(const Operation& operation);
  /// Sends the event of an `event` step, about a placeholder object with the step's labels.
  void emitEvent(const Operation& operation);
  /// Does to the queue what the failure handler (`reject`) or the binding cycle (`done`) does.
  void finish(const Operation& operation);
  /// Advances the clock by one second, and runs the flushes that are due.
  void tick();

  Testbed& testbed_;
  State state_;
  StepLog stepLog_;
  std::vector<InFlightPod> inFlight_;
  /// For each name, the latest revision of the latest pod that had it, even if that pod is deleted.
  std::map<ObjectKey, RevisionId> latest_;
  int clock_ = 0;
};

}  // namespace schedcheck::conformance
