// The state graph: states by number, and a compact store for the edges between them.
#pragma once

#include <cassert>
#include <cstdint>
#include <limits>

#include "support/paged_array.hpp"

namespace schedcheck::search {

using StateId = std::uint32_t;
constexpr StateId noState = std::numeric_limits<StateId>::max();

/// One transition: a state, and the position of an action among those that it enables.
struct Transition {
  StateId from = 0;
  std::uint32_t action = 0;

  auto operator<=>(const Transition&) const = default;
};

/// A transition together with its target state.
struct Edge : Transition {
  StateId to = 0;
};

/// A subset of the edges of a search, in compressed sparse row form at four bytes an edge.
class Graph {
 public:
  /// Edges must be added in the order of their source states, and then of their actions.
  void add(const Edge& edge) {
    bounds_.reserve(std::size_t{edge.from} + 2);
    for (; size_ <= edge.from; ++size_) bounds_[size_ + 1] = bounds_[size_];
    const std::size_t at = std::size_t{bounds_[edge.from]} + edge.action;
    assert(size_ == edge.from + 1 && bounds_[size_] <= at && at < noState);
    targets_.reserve(at + 1);
    targets_[at] = edge.to + 1;
    bounds_[size_] = static_cast<std::uint32_t>(at + 1);
  }

  /// One more than the last state that has an edge.
  StateId size() const { return size_; }
  /// One more than the last action of the state that has an edge.
  std::uint32_t actions(StateId from) const {
    return from < size() ? bounds_[from + 1] - bounds_[from] : 0;
  }
  /// The target of the transition, or noState if its edge was not added.
  StateId target(Transition transition) const {
    return targets_[bounds_[transition.from] + transition.action] - 1;
  }

 private:
  /// For each state, where its targets begin.
  PagedArray<std::uint32_t> bounds_;
  /// Each entry is the target's id plus one, so that a gap, which is zero, reads as noState.
  PagedArray<StateId> targets_;
  StateId size_ = 0;
};

}  // namespace schedcheck::search
