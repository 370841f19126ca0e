// Rebuilds the trace of a violation. The search stores only the transition that first led to each
// state, so the trace is obtained by taking those transitions again from the initial state.
#pragma once

#include "checker/explore/transition_system.hpp"
#include "checker/search/state_store.hpp"

namespace schedcheck {

/// Where the search has found a violation: in a state, or on one of its transitions.
struct ViolationSite {
  search::StateId state = 0;
  std::optional<std::uint32_t> action;
  Violation violation;
  /// For a liveness violation, the actions that lead from the state to a cycle, and those of the
  /// cycle.
  std::vector<std::uint32_t> stem = {};
  std::vector<std::uint32_t> loop = {};
};

/// A shortest run to the site. It is a real run of the reference, even if the search has used
/// symmetry reduction.
Trace traceTo(const TransitionSystem& system, const search::StateStore& store,
              const ViolationSite& site);

}  // namespace schedcheck
