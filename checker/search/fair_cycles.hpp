// Loops in a graph of states, and among them those that a fair scheduler of actors could follow.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checker/search/graph.hpp"

namespace schedcheck::search {

/// The arcs within each strongly connected component that has any. Arcs and components are in the
/// order of their states.
std::vector<std::vector<Arc>> components(const Graph& graph);
std::vector<std::vector<Arc>> components(std::vector<Arc> arcs);

using Actor = std::uint64_t;

struct Actors {
  std::function<Actor(const Arc&)> taking;
  std::function<std::vector<Actor>(StateId)> enabledIn;
};

/// A walk from the component's first state back to it, on which each actor moves or is at some
/// point unable to: weak fairness. Empty if the component has no such walk.
std::vector<Arc> findFairCycle(const std::vector<Arc>& component, const Actors& actors);

}  // namespace schedcheck::search
