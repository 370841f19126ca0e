// The reference's queue on its own, with a logical clock: the queue level.
#pragma once

#include <map>

#include "checker/trace/trace.hpp"
#include "conformance/cases/target.hpp"
#include "reference/context.hpp"

namespace schedcheck::conformance {

/// The `queue` of an observation.
Value dumpOf(const RevisionStore& revisions, const QueueState& queue);

/// The case's configuration with no plugins but its scripts.
SchedulerConfig queueConfigOf(const Scenario& scenario);

class ReferenceQueue {
 public:
  /// The testbed must outlive it.
  explicit ReferenceQueue(Testbed& testbed)
      : testbed_(testbed), state_(testbed.scheduler.start(ObjectSetId::Empty, true)) {}

  Observation take(const ScenarioStep& step);

 private:
  /// A pod that has been popped, and has not come back.
  struct Flight {
    QueuedPodInfo popped;
    RevisionId latest;
  };

  Context context() {
    return {testbed_.scheduler.framework(), testbed_.revisions, state_, stepLog_};
  }
  void change(const Change& change);
  Value pop();
  void operate(const Operation& operation);
  void announce(const Operation& operation);
  void finish(const Operation& operation);
  void tick();

  Testbed& testbed_;
  State state_;
  StepLog stepLog_;
  std::vector<Flight> flights_;
  /// The last revision of the last pod of each name, even if it has gone.
  std::map<ObjectKey, RevisionId> latest_;
  int clock_ = 0;
};

}  // namespace schedcheck::conformance
