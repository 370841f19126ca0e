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
  bool secondPendingPod = false;
  bool listerChange = false;
  /// Two pending pods have one name.
  bool recreation = false;
};

/// A step that commutes with every step of the other actors, now and later, and so may be taken
/// at once.
std::optional<Step> localStep(const Framework& framework, const State& state,
                              const Possible& possible);

/// Drops the events of the in-flight log that no hint will ever be asked about.
void pruneLog(const Framework& framework, State& state, const Possible& possible);

}  // namespace schedcheck
