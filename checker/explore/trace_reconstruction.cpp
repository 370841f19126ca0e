#include "checker/explore/trace_reconstruction.hpp"

#include <algorithm>
#include <ranges>

#include "checker/explore/symmetry.hpp"
#include "support/serialize.hpp"

namespace schedcheck {
namespace {

/// A transition of a real run: what kind of input it takes, and where it ends.
struct Leg {
  std::optional<StepKind> action;
  std::string end;
};

std::optional<StepKind> actionOf(const Choice& choice) {
  return choice.input.step ? std::optional(choice.input.step->action) : std::nullopt;
}

/// Each position of the path goes through all the permutations that the search applied after it.
/// The initial one is left as it is by any.
std::vector<Leg> unfold(const TransitionSystem& machine, const search::StateStore& store,
                        const std::vector<search::Edge>& path) {
  const Symmetry& symmetry = *machine.symmetry();
  std::vector<Leg> legs;
  Permutation later;
  std::vector<Choice> choices;
  for (const search::Edge edge : path | std::views::reverse) {
    const SearchState from = machine.digester().restored(store.bytes(edge.from));
    machine.choices(from, choices);
    Observations ignored;
    SearchState next = machine.next(from, choices[edge.action], ignored);
    const Permutation folding = symmetry.folding(next);
    later = later.empty() ? folding : compose(later, folding);
    symmetry.apply(later, next);
    legs.push_back({actionOf(choices[edge.action]), packed(next)});
  }
  std::ranges::reverse(legs);
  return legs;
}

}  // namespace

TraceBuilder::TraceBuilder(const TransitionSystem& machine, const search::StateStore& store,
                           search::StateId end)
    : machine_(machine), position_(machine.initial()) {
  const std::vector<search::Edge> path = store.pathTo(end);
  execution.end = position_.state;
  execution.moves.reserve(path.size() * 3);
  if (machine.symmetry() == nullptr) {
    for (const search::Edge edge : path) take(edge.action);
    return;
  }
  // The image of a shard's first change may fall to another shard.
  const TransitionSystem whole = machine.whole();
  Observations ignored;
  for (const Leg& leg : unfold(machine, store, path)) {
    whole.choices(position_, choices_);
    const auto choice = std::ranges::find_if(choices_, [&](const Choice& one) {
      return actionOf(one) == leg.action && packed(whole.next(position_, one, ignored)) == leg.end;
    });
    if (choice == choices_.end()) throw std::logic_error("a symmetry does not map runs to runs");
    position_ = whole.next(position_, *choice, ignored, &execution);
  }
}

void TraceBuilder::take(std::uint32_t action) {
  machine_.choices(position_, choices_);
  Observations ignored;
  position_ = machine_.next(position_, choices_[action], ignored, &execution);
}

}  // namespace schedcheck
