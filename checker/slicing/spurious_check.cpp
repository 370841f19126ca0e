#include "checker/slicing/spurious_check.hpp"

#include <algorithm>

#include "checker/replay/scenario_runner.hpp"
#include "checker/replay/trace_to_scenario.hpp"

namespace schedcheck {
namespace {

/// The replay gives up beyond this many states, because each can cost a scheduling attempt on all
/// nodes.
constexpr std::size_t maxReplayStates = 2000;

/// Translates a step of the slice into steps on the whole input. The deletion of a preempted
/// aggregate pod becomes the deletion of those of its pods that were preempted in the replay.
std::vector<ScenarioStep> stepsOnWholeInput(const ScenarioStep& step, const Slice& slice,
                                            const RevisionStore& revisions, ObjectSetId api) {
  const auto* change = std::get_if<Change>(&step);
  const auto aggregates =
      change == nullptr ? slice.aggregates.end() : slice.aggregates.find(change->target);
  if (aggregates == slice.aggregates.end()) return {step};
  std::vector<ScenarioStep> steps;
  for (const ObjectKey& name : aggregates->second) {
    if (revisions[revisions.lookUp(api, name)].preempted) steps.emplace_back(Change::remove(name));
  }
  return steps;
}

/// Returns the objects with which the replay on the whole input starts.
ObjectSetId initialObjectsOfWholeInput(const PodContext& context, const Slice& slice,
                                       const std::vector<const Object*>& initialObjectsOfSlice,
                                       RevisionStore& revisions) {
  std::vector<RevisionId> present;
  present.reserve(context.objects.size());
  // The slice's nodes come first, because the preemption dry run stops once it has enough
  // candidates and must have seen them by then.
  std::set<ObjectKey> first;
  for (const Object& object : slice.objects) {
    if (object.is(Kind::Node)) first.insert(object.name);
  }
  for (const bool isFirst : {true, false}) {
    for (const Object& object : context.objects) {
      if (first.contains(object.name) == isFirst)
        present.push_back(revisions.introduce(submittable(object)));
    }
  }
  // The slice can have extra namespaces that its changes imply, and the replay needs them too.
  for (const Object* object : initialObjectsOfSlice) {
    if (object->is(Kind::Namespace) && findObject(context.objects, object->name) == nullptr)
      present.push_back(revisions.introduce(*object));
  }
  return revisions.setOf(present);
}

}  // namespace

WholeInputResult replayOnWholeInput(const PodContext& context, const Slice& slice,
                                    const Testbed& testbed, const Trace& trace,
                                    const ViolationId& violationId, const search::Limits& limits) {
  // A scheduling attempt cannot be interrupted, and neither can the oracle's check of it. Each
  // takes about attemptTime, so the replay stops that much before the deadline.
  search::Limits early = limits;
  early.deadline -= 2 * context.attemptTime;
  if (early.isExpired()) return WholeInputResult::OutOfTime;
  const std::vector<ScenarioStep> steps = stepsOf(testbed, trace, true, violationId.property);
  Testbed whole(testbed.scheduler.setup());
  const ObjectSetId start = initialObjectsOfWholeInput(
      context, slice, testbed.revisions.objects(trace.start().api), whole.revisions);
  bool isReproduced = false;
  RunnerOptions options{false, maxReplayStates};
  options.limits = early;
  options.startsManual = true;
  options.onViolation = [&](const Branch& /*branch*/, const Violation& violation) {
    isReproduced |= violation.property == violationId.property;
  };
  try {
    ScenarioRunner runner(whole, start, options);
    for (const ScenarioStep& step : steps) {
      for (const ScenarioStep& one :
           stepsOnWholeInput(step, slice, whole.revisions, runner.branches().front().state.api)) {
        if (isReproduced) return WholeInputResult::Reproduced;
        if (early.isExpired()) return WholeInputResult::OutOfTime;
        if (!runner.take(one).empty())
          return isReproduced ? WholeInputResult::Reproduced : WholeInputResult::Spurious;
      }
    }
  } catch (const TooManyStates&) {
    if (!isReproduced)
      return early.isExpired() ? WholeInputResult::OutOfTime : WholeInputResult::TooManyStates;
  }
  return isReproduced ? WholeInputResult::Reproduced : WholeInputResult::Spurious;
}

}  // namespace schedcheck
