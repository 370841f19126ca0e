// Rebuilds the trace of a violation. The search stores only the transition that first led to each
// state, so the trace is obtained by taking those transitions again from the initial state.
#pragma once

#include "checker/explore/transition_system.hpp"
#include "checker/search/state_store.hpp"

namespace schedcheck {

/// How many sites of one violation are kept, in case the runs to the first are not real ones.
constexpr std::size_t sitesPerViolation = 32;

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

/// Builds the runs to the sites of one state. Each has the fewest transitions, and the objects'
/// real names even if the search has used symmetry reduction.
class TraceBuilder {
 public:
  TraceBuilder(const Testbed& testbed, const TransitionSystem& system,
               const search::StateStore& store, search::StateId state);

  /// The result is valid until the next call.
  const Trace& traceTo(const ViolationSite& site);

 private:
  SearchState take(const SearchState& from, std::uint32_t action);

  const TransitionSystem& system_;
  SearchState state_;
  Trace trace_;
  /// The number of steps up to the state.
  std::size_t length_ = 0;
  std::vector<Choice> choices_;
};

}  // namespace schedcheck
