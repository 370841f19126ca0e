#include "checker/slicing/spurious_check.hpp"

#include <algorithm>

#include "checker/replay/scenario_runner.hpp"
#include "checker/replay/trace_to_scenario.hpp"

namespace schedcheck {
namespace {

/// Each state of the whole input costs an attempt on all its nodes.
constexpr std::size_t wholeStates = 2000;

/// A pod of ballast that is evicted takes with it those of its pods that have been.
std::vector<ScenarioStep> inWhole(const ScenarioStep& step, const Cut& cut, const Catalog& catalog,
                                  ViewId api) {
  const auto* change = std::get_if<Change>(&step);
  const auto ballast = change == nullptr ? cut.ballast.end() : cut.ballast.find(change->target);
  if (ballast == cut.ballast.end()) return {step};
  std::vector<ScenarioStep> steps;
  for (const Name& name : ballast->second) {
    if (catalog[catalog.lookUp(api, name)].evicted) steps.emplace_back(Change::remove(name));
  }
  return steps;
}

ViewId startOfWhole(const Setting& setting, const Cut& cut,
                    const std::vector<const Object*>& startOfCut, Catalog& catalog) {
  std::vector<RevId> present;
  present.reserve(setting.objects.size());
  // Where a dry run stops early, it has to have come to the nodes of the cut.
  std::set<Name> first;
  for (const Object& object : cut.objects) {
    if (object.is(Kind::Node)) first.insert(object.name);
  }
  for (const bool isFirst : {true, false}) {
    for (const Object& object : setting.objects) {
      if (first.contains(object.name) == isFirst)
        present.push_back(catalog.introduce(submittable(object)));
    }
  }
  // The cut has the namespaces that its changes imply.
  for (const Object* object : startOfCut) {
    const auto isIt = [&](const Object& other) { return other.name == object->name; };
    if (object->is(Kind::Namespace) && std::ranges::none_of(setting.objects, isIt))
      present.push_back(catalog.introduce(*object));
  }
  return catalog.viewOf(present);
}

}  // namespace

Recurrence recurrenceInWhole(const Setting& setting, const Cut& cut, const Testbed& testbed,
                             const Execution& execution, const Diagnosis& diagnosis,
                             const search::Limits& limits) {
  // An attempt cannot be interrupted. It takes about as long as the census did, and so does the
  // oracle's judgement of it.
  search::Limits early = limits;
  early.deadline -= 2 * setting.attemptTime;
  if (early.isLate()) return Recurrence::OutOfTime;
  const std::vector<ScenarioStep> steps = stepsOf(testbed, execution, true);
  Testbed whole(testbed.scheduler.setup());
  const ViewId start =
      startOfWhole(setting, cut, testbed.catalog.objects(execution.start().api), whole.catalog);
  bool recurs = false;
  RunnerOptions options{false, wholeStates};
  options.limits = early;
  options.onViolation = [&](const Branch& /*branch*/, const Violation& violation) {
    recurs |= violation.property == diagnosis.property;
  };
  try {
    Runner runner(whole, start, options);
    for (const ScenarioStep& step : steps) {
      for (const ScenarioStep& one :
           inWhole(step, cut, whole.catalog, runner.branches().front().state.api)) {
        if (recurs) return Recurrence::Recurs;
        if (early.isLate()) return Recurrence::OutOfTime;
        if (!runner.take(one).empty())
          return recurs ? Recurrence::Recurs : Recurrence::DoesNotRecur;
      }
    }
  } catch (const TooManyStates&) {
    if (!recurs) return early.isLate() ? Recurrence::OutOfTime : Recurrence::TooManyStates;
  }
  return recurs ? Recurrence::Recurs : Recurrence::DoesNotRecur;
}

}  // namespace schedcheck
