// Knows when a scheduler is idle from the API server alone, for a target with no barrier.
//
// Silence proves nothing, since the scheduler may be slow or stuck. The evidence is two probe pods
// that it binds, one after the other. The first can be bound in a round that began before the last
// change, or ahead of the pending pods. The second is created after that, so the round of the first
// has ended when it is bound, and the time that it takes is the length of a round. A scheduler may
// also bind one pod in each round and serve the newest first, so two rounds then have to pass with
// no probe in the way.
//
// Probes are events too, and can wake a pod whose wake-up the scheduler has lost. If a pod changes
// after a probe, the case is therefore run again with no probes, at the pace that they have shown.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "checker/search/limits.hpp"
#include "conformance/live/target_file.hpp"
#include "model/api_server/change.hpp"

namespace schedcheck::conformance {

class QuietRest {
 public:
  struct Cluster {
    /// Throws if the scheduler has gone.
    std::function<std::vector<Object>(Kind)> list;
    std::function<void(const Change&)> apply;
  };

  /// The spec must outlive it.
  QuietRest(const TargetSpec& spec, Cluster cluster) : spec_(spec), cluster_(std::move(cluster)) {}

  /// Begins a run of a case.
  void start();
  /// Waits until no pod has changed for the `quiet` deadline, and returns the pods.
  std::vector<Object> settle();
  /// Returns true once the scheduler has attempted the pending pods, and false if a pod changes
  /// first. Throws NoEvidence if a probe is not bound in time.
  bool confirm();
  /// Returns the pods once they are as wanted, or the `retry` deadline has passed.
  std::vector<Object> awaitRetry(const std::function<bool(const std::vector<Object>&)>& isWanted);
  /// The pods of the case, as they were last read.
  const std::vector<Object>& pods() const { return pods_; }

  /// Whether a pod has changed after a probe. If so, the next run is one with no probes.
  bool repeatWithoutProbes();

 private:
  /// Reads the case's pods, and says whether one has changed since the last read.
  bool refresh();
  bool changesWithin(double secondsSinceLastChange);
  /// False if the time ran out with the probe pending and no pod changed.
  bool awaitProbe(const Object& pod);
  void probe();
  void keepPace();
  /// The time in which a scheduler that is at work does something, by the latest probes.
  double patienceSeconds() const;
  std::size_t pendingCount() const;

  const TargetSpec& spec_;
  Cluster cluster_;
  std::vector<Object> pods_;
  std::optional<Object> probe_;
  std::size_t probesMade_ = 0;
  std::size_t changesSeen_ = 0;
  search::Limits::Clock::time_point changedAt_;
  std::deque<double> probeSeconds_;

  /// How often this run has settled, which identifies a step in both runs of a case.
  std::size_t step_ = 0;
  /// For each step that the first run confirmed, how many pods were pending.
  std::map<std::size_t, std::size_t> pendingAfter_;
  /// The value of `changesSeen_` at this run's first probe.
  std::optional<std::size_t> changesBeforeProbes_;
  bool isRepeatDue_ = false;
  bool isRepeat_ = false;
};

}  // namespace schedcheck::conformance
