#include "checker/explore/trace_reconstruction.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "checker/explore/symmetry.hpp"

namespace schedcheck {
namespace {

/// The input that does in a renamed state what the step of a trace did.
Input renamed(const Scheduler& scheduler, const Symmetry& symmetry, const Permutation& permutation,
              const Trace& trace, std::size_t position) {
  Input input = trace.steps[position].input;
  if (!input.step) {
    symmetry.apply(permutation, input.write);
    return input;
  }
  State before = trace.steps[position].before;
  symmetry.apply(permutation, before);
  Steps candidates = scheduler.steps(before);
  const auto others = std::ranges::remove_if(candidates, [&](Step step) {
    return step.kind != input.step->kind ||
           (step.kind != StepKind::Attempt && step.choice != input.step->choice);
  });
  candidates.erase(others.begin(), others.end());
  if (candidates.size() == 1) return {candidates.front(), {}, input.findsVictimGone};
  State after = trace.after(position);
  symmetry.apply(permutation, after);
  for (const Step step : candidates) {
    input.step = step;
    State result = before;
    StepLog stepLog;
    applyInput(scheduler, result, input, stepLog);
    if (compression::Same()(result, after)) return input;
  }
  throw std::logic_error("a symmetry does not map runs to runs");
}

/// Undoes symmetry reduction along a path. Each transition goes through all the permutations that
/// the search applied after it, so that the run ends in the stored state. The initial state is
/// unchanged by any permutation.
std::vector<Input> inputsOf(const Scheduler& scheduler, const TransitionSystem& system,
                            const search::StateStore& store,
                            const std::vector<search::Transition>& path) {
  const Symmetry& symmetry = *system.symmetry();
  std::vector<Input> inputs;
  Permutation later;
  std::vector<Choice> choices;
  for (const search::Transition transition : path | std::views::reverse) {
    const SearchState from = system.compressor().decompressed(store.bytes(transition.from));
    system.enabled(from, choices);
    Observations ignored;
    Trace part{{}, from.state};
    const Permutation canonical = symmetry.canonicalPermutation(
        system.next(from, choices[transition.action], ignored, &part));
    later = later.empty() ? canonical : compose(later, canonical);
    for (std::size_t i = part.steps.size(); i-- > 0;) {
      inputs.push_back(std::ranges::is_sorted(later)
                           ? part.steps[i].input
                           : renamed(scheduler, symmetry, later, part, i));
    }
  }
  std::ranges::reverse(inputs);
  return inputs;
}

}  // namespace

TraceBuilder::TraceBuilder(const Testbed& testbed, const TransitionSystem& system,
                           const search::StateStore& store, search::StateId state)
    : system_(system), state_(system.initial()), trace_{{}, state_.state} {
  const std::vector<search::Transition> path = store.pathTo(state);
  trace_.steps.reserve(path.size() * 8);
  if (system.symmetry() == nullptr) {
    for (const search::Transition transition : path) state_ = take(state_, transition.action);
  } else {
    for (const Input& input : inputsOf(testbed.scheduler, system, store, path))
      trace_.append(testbed.scheduler, input);
    state_ = system.compressor().decompressed(store.bytes(state));
  }
  length_ = trace_.steps.size();
}

SearchState TraceBuilder::take(const SearchState& from, std::uint32_t action) {
  Observations ignored;
  system_.enabled(from, choices_);
  return system_.next(from, choices_[action], ignored, &trace_);
}

const Trace& TraceBuilder::traceTo(const ViolationSite& site) {
  if (trace_.steps.size() > length_) trace_.end = trace_.steps[length_].before;
  trace_.steps.resize(length_);
  trace_.loop.reset();
  SearchState current = site.action ? take(state_, *site.action) : state_;
  for (const std::uint32_t action : site.stem) current = take(current, action);
  if (site.violation.property == Property::EventuallyScheduled || !site.loop.empty())
    trace_.loop = trace_.steps.size();
  for (const std::uint32_t action : site.loop) current = take(current, action);
  return trace_;
}

}  // namespace schedcheck
