#include "checker/explore/delays.hpp"

#include <algorithm>
#include <tuple>

namespace schedcheck {
namespace {

/// The kinds of actor, in the race-free order. The first eight can be stalled.
enum Rank : std::uint8_t {
  PodInformer,
  OtherInformers,
  OtherListeners,
  AssignedPodListener,
  UnscheduledPodListener,
  SchedulingCycle,
  Preemptions,
  BindingCycles,
  NextPop,
  ClusterControllers,
  WhenIdle,
};

Rank rankOf(const State& state, const Choice& choice) {
  if (!choice.input.step) return WhenIdle;
  const auto [kind, actor, outcome] = *choice.input.step;
  if (kind == StepKind::Inform)
    return state.informers[actor].channel == toIndex(Kind::Pod) ? PodInformer : OtherInformers;
  if (kind <= StepKind::Relist) {
    const Channel channel = state.listeners[actor].channel;
    if (channel == unscheduledPods) return UnscheduledPodListener;
    return channel == toIndex(Kind::Pod) ? AssignedPodListener : OtherListeners;
  }
  if (kind == StepKind::Pop) return NextPop;
  if (isPreemptionStep(kind)) return Preemptions;
  if (kind == StepKind::Control) return ClusterControllers;
  if (!isCycleStep(kind) || isTimeout(*choice.input.step)) return WhenIdle;
  return state.cycles[actor].binding ? BindingCycles : SchedulingCycle;
}

std::uint8_t stallBit(Rank rank) {
  if (rank >= ClusterControllers) return 0;
  return static_cast<std::uint8_t>(1U << (rank == NextPop ? SchedulingCycle : rank));
}

}  // namespace

void boundDelays(const SearchState& searchState, int limit, std::vector<Choice>& choices) {
  if (choices.empty()) return;
  const auto placeOf = [&](const Choice& choice) {
    const Rank rank = rankOf(searchState.state, choice);
    const std::uint16_t actor = rank == WhenIdle ? 0 : choice.input.step->actor;
    return std::tuple(rank == WhenIdle, (searchState.stalled & stallBit(rank)) != 0, rank, actor);
  };
  const auto first = placeOf(std::ranges::min(choices, {}, placeOf));
  for (Choice& choice : choices) {
    choice.delays = placeOf(choice) != first;
    choice.stalled = searchState.stalled;
    // A timer or a write that comes early stalls no one.
    for (const Choice& other : choices) {
      if (rankOf(searchState.state, choice) != WhenIdle && placeOf(other) < placeOf(choice))
        choice.stalled |= stallBit(rankOf(searchState.state, other));
    }
    choice.stalled &= static_cast<std::uint8_t>(~stallBit(rankOf(searchState.state, choice)));
  }
  if (searchState.delays == limit) std::erase_if(choices, std::mem_fn(&Choice::delays));
}

}  // namespace schedcheck
