#include "checker/slicing/spurious_check.hpp"

#include <algorithm>

#include "checker/replay/scenario_runner.hpp"
#include "checker/replay/trace_to_scenario.hpp"

namespace schedcheck {
namespace {

/// Each state of the whole input costs an attempt on all its nodes.
constexpr std::size_t wholeStates = 2000;

/// A pod of ballast that is evicted takes with it those of its pods that have been.
std::vector<ScenarioStep> inWhole(const ScenarioStep& step, const Slice& cut,
                                  const RevisionStore& revisions, ObjectSetId api) {
  const auto* change = std::get_if<Change>(&step);
  const auto ballast = change == nullptr ? cut.ballast.end() : cut.ballast.find(change->target);
  if (ballast == cut.ballast.end()) return {step};
  std::vector<ScenarioStep> steps;
  for (const ObjectKey& name : ballast->second) {
    if (revisions[revisions.lookUp(api, name)].evicted) steps.emplace_back(Change::remove(name));
  }
  return steps;
}

ObjectSetId startOfWhole(const PodContext& setting, const Slice& cut,
                         const std::vector<const Object*>& startOfCut, RevisionStore& revisions) {
  std::vector<RevisionId> present;
  present.reserve(setting.objects.size());
  // Where a dry run stops early, it has to have come to the nodes of the cut.
  std::set<ObjectKey> first;
  for (const Object& object : cut.objects) {
    if (object.is(Kind::Node)) first.insert(object.name);
  }
  for (const bool isFirst : {true, false}) {
    for (const Object& object : setting.objects) {
      if (first.contains(object.name) == isFirst)
        present.push_back(revisions.introduce(submittable(object)));
    }
  }
  // The cut has the namespaces that its changes imply.
  for (const Object* object : startOfCut) {
    const auto isIt = [&](const Object& other) { return other.name == object->name; };
    if (object->is(Kind::Namespace) && std::ranges::none_of(setting.objects, isIt))
      present.push_back(revisions.introduce(*object));
  }
  return revisions.viewOf(present);
}

}  // namespace

Recurrence recurrenceInWhole(const PodContext& setting, const Slice& cut, const Testbed& testbed,
                             const Trace& execution, const ViolationId& diagnosis,
                             const search::Limits& limits) {
  // An attempt cannot be interrupted. It takes about as long as the census did, and so does the
  // oracle's judgement of it.
  search::Limits early = limits;
  early.deadline -= 2 * setting.attemptTime;
  if (early.isExpired()) return Recurrence::OutOfTime;
  const std::vector<ScenarioStep> steps = stepsOf(testbed, execution, true);
  Testbed whole(testbed.scheduler.setup());
  const ObjectSetId start =
      startOfWhole(setting, cut, testbed.revisions.objects(execution.start().api), whole.revisions);
  bool recurs = false;
  RunnerOptions options{false, wholeStates};
  options.limits = early;
  options.onViolation = [&](const Branch& /*branch*/, const Violation& violation) {
    recurs |= violation.property == diagnosis.property;
  };
  try {
    ScenarioRunner runner(whole, start, options);
    for (const ScenarioStep& step : steps) {
      for (const ScenarioStep& one :
           inWhole(step, cut, whole.revisions, runner.branches().front().state.api)) {
        if (recurs) return Recurrence::Recurs;
        if (early.isExpired()) return Recurrence::OutOfTime;
        if (!runner.take(one).empty())
          return recurs ? Recurrence::Recurs : Recurrence::DoesNotRecur;
      }
    }
  } catch (const TooManyStates&) {
    if (!recurs) return early.isExpired() ? Recurrence::OutOfTime : Recurrence::TooManyStates;
  }
  return recurs ? Recurrence::Recurs : Recurrence::DoesNotRecur;
}

}  // namespace schedcheck
