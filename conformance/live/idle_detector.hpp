// Detects that a scheduler is idle by watching only the API server. It is for targets that are not
// built from kube-scheduler, on which the Barrier does not work.
//
// Silence proves nothing, since the scheduler may be slow or stuck. The evidence is that it binds
// two probe pods, one after the other. The first may be bound in a scheduling round that began
// before the last change, or ahead of the pending pods. The second is created afterwards, so the
// first one's round has ended when it is bound, and its latency measures the length of a round. A
// scheduler may also bind one pod per round, newest first, so two more rounds then have to pass
// without a probe.
//
// A probe is a cluster event too, and can wake a pod whose wake-up the scheduler has lost. So if a
// pod changes after a probe, the case runs again without probes, and waits as long as the probes
// took. The same goes for a case that fails with a pod left waiting, because a scheduler that
// admits pods by the cluster's total may have admitted one for the sake of the probe's node.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "checker/search/limits.hpp"
#include "conformance/live/target_file.hpp"
#include "model/api_server/change.hpp"

namespace schedcheck::conformance {

class IdleDetector {
 public:
  struct Cluster {
    /// Lists the objects of a kind. It throws if the scheduler has exited.
    std::function<std::vector<Object>(Kind)> list;
    std::function<void(const Change&)> apply;
  };

  /// The spec must outlive the detector.
  IdleDetector(const TargetSpec& spec, Cluster cluster)
      : spec_(spec), cluster_(std::move(cluster)) {}

  /// Begins a run of a case.
  void start();
  /// Waits before a change if the scheduler could otherwise see it ahead of the previous one.
  void awaitTurnOf(const Change& change);
  /// Waits until no pod has changed for the `quiet` deadline, unless `confirm` has just done so.
  void awaitLastChange();
  /// Waits until no pod is pending, or none has changed for the `quiet` deadline. Returns the pods.
  std::vector<Object> settle();
  /// Returns true once the scheduler has attempted the pending pods, and false if a pod changes
  /// first. Throws NoEvidence if a probe is not bound in time.
  bool confirm();
  /// Returns the pods once `isWanted` accepts them, or once the seconds have passed.
  std::vector<Object> awaitRetry(const std::function<bool(const std::vector<Object>&)>& isWanted,
                                 double seconds);
  /// Returns the case's pods as they were last read.
  const std::vector<Object>& pods() const { return pods_; }

  /// See Target::repeatWithoutProbes.
  bool repeatWithoutProbes(bool afterAnyProbe);

 private:
  /// A scheduler sees the changes of one stream in order. Nothing orders two streams, since they
  /// come through different watches or handlers.
  enum class Stream : std::uint8_t { NewPendingPods, OtherPods, OtherKinds };

  void awaitQuiet(bool endsWithoutPendingPods);
  /// Reads the case's pods, and returns true if one has changed since the previous read.
  bool refresh();
  bool changesWithin(double secondsSinceLastChange);
  /// No name is used twice, since a scheduler may remember a pod or a node by its name.
  Object withNewName(const Object& object);
  /// Creates a probe pod, waits until it is bound or a pod of the case changes, and deletes it.
  /// Returns false if neither happens in time.
  bool awaitProbe(const Object& pod);
  void probe();
  void waitAsInFirstRun();
  /// Returns the time within which a working scheduler acts, as estimated from the latest probes.
  double reactionSeconds() const;
  std::size_t pendingCount() const;

  const TargetSpec& spec_;
  Cluster cluster_;
  std::vector<Object> pods_;
  std::optional<Object> probe_;
  std::size_t probesMade_ = 0;
  std::size_t changesSeen_ = 0;
  search::Limits::Clock::time_point changedAt_;
  std::deque<double> probeSeconds_;
  /// The stream of the last change, unless the scheduler is known to have seen that change.
  std::optional<Stream> unseen_;

  /// How often `settle` was called in this run, which identifies a step in both runs of a case.
  std::size_t step_ = 0;
  /// For each step that an earlier run confirmed, how many pods were pending.
  std::map<std::size_t, std::size_t> pendingAfter_;
  /// The same for the steps that this run has confirmed with probes.
  std::map<std::size_t, std::size_t> probedAfter_;
  /// How many more pods than in the earlier run were pending after the last confirmed step.
  std::size_t leftBehind_ = 0;
  /// The value of `changesSeen_` when this run created its first probe.
  std::optional<std::size_t> changesBeforeProbes_;
  bool isRepeatDue_ = false;
  bool hasProbed_ = false;
};

}  // namespace schedcheck::conformance
