// States by number, and the transitions between them.
#pragma once

#include <cassert>
#include <cstdint>
#include <deque>
#include <limits>

namespace schedcheck::search {

using StateId = std::uint32_t;
constexpr StateId noState = std::numeric_limits<StateId>::max();

/// One transition: a state, and the position of an action among those that it enables.
struct Edge {
  StateId from = 0;
  std::uint32_t action = 0;

  auto operator<=>(const Edge&) const = default;
};

/// A transition, and where it leads.
struct Arc : Edge {
  StateId to = 0;
};

/// Some of the arcs of a search, at four bytes each.
class Graph {
 public:
  /// Arcs come in the order of their edges.
  void add(const Arc& arc) {
    while (size() <= arc.from) bounds_.push_back(bounds_.back());
    assert(size() == arc.from + 1 && actions(arc.from) <= arc.action && targets_.size() < noState);
    targets_.resize(std::size_t{bounds_[arc.from]} + arc.action, noState);
    targets_.push_back(arc.to);
    bounds_.back() = static_cast<std::uint32_t>(targets_.size());
  }

  /// No arc leaves a state from this one on.
  StateId size() const { return static_cast<StateId>(bounds_.size() - 1); }
  /// Nor has any arc of the state an action from this one on.
  std::uint32_t actions(StateId from) const {
    return from < size() ? bounds_[from + 1] - bounds_[from] : 0;
  }
  /// noState if the edge is no arc.
  StateId target(Edge edge) const { return targets_[bounds_[edge.from] + edge.action]; }

 private:
  std::deque<std::uint32_t> bounds_{0};
  std::deque<StateId> targets_;
};

}  // namespace schedcheck::search
