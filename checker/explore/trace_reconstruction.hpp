// Turns the way to a state of a search back into a run of the reference.
#pragma once

#include "checker/explore/transition_system.hpp"
#include "checker/search/state_store.hpp"

namespace schedcheck {

class TraceBuilder {
 public:
  /// A shortest run that ends in exactly that state, even where the search has folded positions.
  TraceBuilder(const TransitionSystem& machine, const search::StateStore& store,
               search::StateId end);

  void take(std::uint32_t action);

  Trace execution;

 private:
  const TransitionSystem& machine_;
  SearchState position_;
  std::vector<Choice> choices_;
};

}  // namespace schedcheck
