// States by number, and the transitions between them.
#pragma once

#include <cassert>
#include <cstdint>
#include <limits>

#include "support/paged_array.hpp"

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
    bounds_.reserve(std::size_t{arc.from} + 2);
    for (; size_ <= arc.from; ++size_) bounds_[size_ + 1] = bounds_[size_];
    const std::size_t at = std::size_t{bounds_[arc.from]} + arc.action;
    assert(size_ == arc.from + 1 && bounds_[size_] <= at && at < noState);
    targets_.reserve(at + 1);
    targets_[at] = arc.to + 1;
    bounds_[size_] = static_cast<std::uint32_t>(at + 1);
  }

  /// No arc leaves a state from this one on.
  StateId size() const { return size_; }
  /// Nor has any arc of the state an action from this one on.
  std::uint32_t actions(StateId from) const {
    return from < size() ? bounds_[from + 1] - bounds_[from] : 0;
  }
  /// noState if the edge is no arc.
  StateId target(Edge edge) const { return targets_[bounds_[edge.from] + edge.action] - 1; }

 private:
  PagedArray<std::uint32_t> bounds_;
  /// Each is one more than the id, so that a gap stands for noState.
  PagedArray<StateId> targets_;
  StateId size_ = 0;
};

}  // namespace schedcheck::search
