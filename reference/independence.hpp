// What a search may leave out because no step of the reference could tell the difference.
#pragma once

#include <limits>
#include <optional>

#include "reference/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

/// What can ever happen in a world.
struct Possible {
  /// Of all its pods. One that is not above it has no victims, and is never nominated.
  std::int64_t lowestPriority = std::numeric_limits<std::int64_t>::max();
  /// Of its pending pods.
  std::int64_t highestPriority = std::numeric_limits<std::int64_t>::min();
  /// As they arrive.
  std::vector<RevId> pendingPods;
  bool secondPendingPod = false;
  /// Some change is to a pending pod, or to an object that is neither a node nor a pod.
  bool ownChange = false;
  bool listerChange = false;
  /// Two pending pods have one name.
  bool recreation = false;
};

/// What of that is still to come in one run.
struct Prospect {
  /// Or faults.
  bool changes = true;
  bool arrivals = true;
};

/// Each step that it names commutes with every step of the other actors, now and later, and so may
/// be taken at once.
class Independence {
 public:
  /// Both must outlive it.
  Independence(const Framework& framework, const Possible& possible);

  /// One that touches nothing that another actor may still touch.
  std::optional<Step> localStep(const State& state, Prospect prospect) const;
  /// A handler's move that every hint will skip.
  std::optional<Step> silentMove(const State& state, Prospect prospect) const;

  /// Drops the events of the in-flight log that will queue no pod.
  void pruneLog(State& state, Prospect prospect) const;

 private:
  bool isLocal(const State& state, const Cycle& cycle, Prospect prospect) const;
  bool areListersFinal(const State& state, Prospect prospect) const;
  bool arePodsFinal(Prospect prospect) const;
  bool areHintsFinal(const State& state, Prospect prospect) const;
  bool isSkipped(const State& state, Prospect prospect, const Occurrence& occurrence,
                 PluginSet plugins) const;

  const Framework& framework_;
  const Catalog& catalog_;
  const Possible& possible_;
  bool nominates_;
  /// Nothing but a hint's answer, or a wildcard, gets a pod out of the pool.
  bool hintsDecide_;
};

}  // namespace schedcheck
