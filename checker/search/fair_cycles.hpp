// Finds a weakly fair cycle in a strongly connected component. A liveness counterexample has to be
// fair: it must not rely on an actor that could always move but never does.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checker/search/graph.hpp"

namespace schedcheck::search {

/// Identifies a process that fairness applies to.
using Actor = std::uint64_t;

struct Actors {
  /// Whether the actor moves on this edge, or is disabled at some point of it or at its end.
  std::function<bool(const Edge&, Actor)> serves;
  /// The actors that could move in this state.
  std::function<std::vector<Actor>(StateId)> enabledIn;
};

/// Finds a weakly fair cycle: a walk from the component's first state back to it, on which each
/// actor either moves or is disabled at some point. The result is empty if the component has none.
std::vector<Edge> findFairCycle(const std::vector<Edge>& component, const Actors& actors);

}  // namespace schedcheck::search
