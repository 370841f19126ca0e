#include "checker/explore/trace_reconstruction.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "checker/explore/symmetry.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

/// A transition of a real run: the kind of its step, if it is a step, and its serialized target.
struct ConcreteTransition {
  std::optional<StepKind> action;
  std::string end;
};

std::optional<StepKind> actionOf(const Choice& choice) {
  return choice.input.step ? std::optional(choice.input.step->kind) : std::nullopt;
}

/// Undoes symmetry reduction along a path. Each state goes through all the permutations that the
/// search applied after it, so that the run ends in exactly the stored state. The initial state is
/// unchanged by any permutation.
std::vector<ConcreteTransition> concretize(const TransitionSystem& system,
                                           const search::StateStore& store,
                                           const std::vector<search::Transition>& path) {
  const Symmetry& symmetry = *system.symmetry();
  std::vector<ConcreteTransition> transitions;
  Permutation later;
  std::vector<Choice> choices;
  for (const search::Transition transition : path | std::views::reverse) {
    const SearchState from = system.compressor().decompressed(store.bytes(transition.from));
    system.enabled(from, choices);
    Observations ignored;
    SearchState next = system.next(from, choices[transition.action], ignored);
    const Permutation canonical = symmetry.canonicalPermutation(next);
    later = later.empty() ? canonical : compose(later, canonical);
    symmetry.apply(later, next);
    transitions.push_back({actionOf(choices[transition.action]), serialized(next)});
  }
  std::ranges::reverse(transitions);
  return transitions;
}

}  // namespace

Trace traceTo(const TransitionSystem& system, const search::StateStore& store,
              const ViolationSite& site) {
  const std::vector<search::Transition> path = store.pathTo(site.state);
  SearchState current = system.initial();
  Trace trace{{}, current.state};
  trace.steps.reserve(path.size() * 3);
  std::vector<Choice> choices;
  Observations ignored;
  const auto take = [&](std::uint32_t action) {
    system.enabled(current, choices);
    current = system.next(current, choices[action], ignored, &trace);
  };

  if (system.symmetry() == nullptr) {
    for (const search::Transition transition : path) take(transition.action);
  } else {
    // After renaming, the run's first change may belong to another shard.
    const TransitionSystem whole = system.unsharded();
    for (const ConcreteTransition& wanted : concretize(system, store, path)) {
      whole.enabled(current, choices);
      const auto choice = std::ranges::find_if(choices, [&](const Choice& one) {
        return actionOf(one) == wanted.action &&
               serialized(whole.next(current, one, ignored)) == wanted.end;
      });
      if (choice == choices.end()) throw std::logic_error("a symmetry does not map runs to runs");
      current = whole.next(current, *choice, ignored, &trace);
    }
  }

  if (site.action) take(*site.action);
  std::ranges::for_each(site.stem, take);
  if (site.violation.property == Property::EventuallyScheduled) trace.loop = trace.steps.size();
  std::ranges::for_each(site.loop, take);
  return trace;
}

}  // namespace schedcheck
