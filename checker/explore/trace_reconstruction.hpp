// Turns the way to a state of a search back into a run of the reference.
#pragma once

#include "checker/explore/transition_system.hpp"
#include "checker/search/state_store.hpp"

namespace schedcheck {

class Trail {
 public:
  /// A shortest run that ends in exactly that state, even where the search has folded positions.
  Trail(const Machine& machine, const search::Store& store, search::StateId end);

  void take(std::uint32_t action);

  Execution execution;

 private:
  const Machine& machine_;
  Position position_;
  std::vector<Choice> choices_;
};

}  // namespace schedcheck
