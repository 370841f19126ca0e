// One transition of a search.
#pragma once

#include <cstdint>

#include "checker/trace/trace.hpp"

namespace schedcheck {

/// An enabled transition: a step of the scheduler, or a write of the environment.
struct Choice {
  Input input;
  /// If the input creates a pending pod, its bit in SearchState::arrived.
  std::uint64_t arrival = 0;
  /// Whether the input is a change or a fault, and so counts against the bound.
  bool spends = false;
  /// Whether the input is a controller's reaction to an earlier change, which costs nothing.
  bool followsUp = false;
  /// How many steps of the informer and the listener go with the input, which take its notification
  /// on to where something can observe it.
  std::uint8_t deliveries = 0;
  /// The position of the change among the environment's options. A fault comes after those.
  std::uint32_t option = 0;
  /// Whether no change may follow. This is set for an idle echo that is handled only to let the
  /// scheduler become idle: a run with a later change could as well have left it where it was.
  bool endsChanges = false;
  /// In a search that bounds delays: whether it is one, and which actors are stalled afterwards.
  bool delays = false;
  std::uint8_t stalled = 0;

  bool isChange() const { return (spends || followsUp) && !input.step; }

  /// Whether the transition can be part of a cycle.
  bool mayRepeat() const { return !spends && !followsUp && !endsChanges && arrival == 0; }
};

}  // namespace schedcheck
