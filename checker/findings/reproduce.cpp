#include "checker/findings/reproduce.hpp"

#include <algorithm>

#include "checker/replay/replay.hpp"

namespace schedcheck {
namespace {

/// The most states spent on showing that no interleaving saves the pod.
constexpr std::size_t racingStates = 50'000;

}  // namespace

Reproduction::Reproduction(const SchedulerSetup& setup, const Scenario& scenario,
                           const ViolationId& wanted, std::size_t stateLimit)
    : testbed_(setup), stateLimit_(stateLimit) {
  std::vector<std::pair<Branch, Violation>> sightings;
  RunnerOptions options{false, stateLimit};
  options.onViolation = [&](const Branch& branch, const Violation& violation) {
    if (violation.property == wanted.property) sightings.emplace_back(branch, violation);
  };
  try {
    validate(scenario);
    ScenarioRunner runner(testbed_, impliedObjects(scenario, testbed_.revisions), options);
    for (const ScenarioStep& step : scenario.steps) {
      ++steps_;
      if (!runner.take(step).empty()) return;
      for (const auto& [branch, violation] : std::exchange(sightings, {})) {
        execution_ = runner.executionOf(branch);
        violation_ = violation;
        diagnosis_ = classify(testbed_, execution_, violation);
        found_ = wanted.rule.empty() ? diagnosis_.plugin == wanted.plugin : diagnosis_ == wanted;
        if (found_) return;
      }
    }
  } catch (const InputError&) {
    found_ = false;
  } catch (const TooManyStates&) {
    found_ = false;
  }
}

Finding Reproduction::conclude(Scenario scenario, const SchedulerSetup& sound) {
  scenario.steps.resize(steps_);
  const bool certain = !execution_.loop && addExpectation(scenario, sound);
  const bool race = !scenario.isPlain() || !certain;
  return {diagnosis_, summarize(testbed_.revisions, violation_), std::move(scenario),
          tell(testbed_, execution_), race};
}

bool Reproduction::isBeyondDoubt(const Scenario& scenario, const SchedulerSetup& sound) {
  const RunnerOptions racing{true, racingStates};
  // Without hints any event rescues a pod in flight, and an extender makes every event count.
  const SchedulerSetup& setup = testbed_.scheduler.setup();
  const auto attentive = [&] {
    return SchedulerSetup(setup.release.with(Feature::UnheardEventsDropped, false), setup.config,
                          setup.pluginFiles);
  };
  return replay(setup, scenario, racing).certain && isRight(scenario, sound, racing) &&
         (setup.release.has(Feature::QueueingHints) ||
          replay(attentive(), scenario, racing).certain);
}

/// Whether the last step is what should happen. A restart cures a pod that is parked by mistake;
/// any other fault takes a sound scheduler.
bool Reproduction::isRight(const Scenario& scenario, const SchedulerSetup& sound,
                           const RunnerOptions& options) {
  if (!dependsOnHistory(violation_.property))
    return replay(sound, scenario, options).outcome == Outcome::Pass;
  return holdsAfterRestart(testbed_, execution_.end.api,
                           std::get<Expectation>(scenario.steps.back()), options);
}

/// One that can be seen from outside if there is any, or else the property. True if it fails
/// under every open choice.
bool Reproduction::addExpectation(Scenario& scenario, const SchedulerSetup& sound) {
  const auto isPace = [](const ScenarioStep& step) {
    return std::holds_alternative<SteppingMode>(step);
  };
  const bool manual = std::ranges::count_if(scenario.steps, isPace) == 1;
  if (manual) scenario.steps.emplace_back(SteppingMode{false});
  const RunnerOptions options{false, stateLimit_};
  const SchedulerSetup& setup = testbed_.scheduler.setup();
  scenario.steps.emplace_back();
  for (const Expectation& expectation : expectations()) {
    scenario.steps.back() = expectation;
    if (!isRight(scenario, sound, options)) continue;
    const ReplayResult result = replay(setup, scenario, options);
    if (result.outcome == Outcome::Fail || result.outcome == Outcome::Unsupported)
      return result.certain;
  }
  scenario.steps.back() = PropertyAssertion{info(violation_.property).name, {}};
  // The violation has happened, so the way to rest can be left out if it is too wide to follow.
  if (manual && replay(setup, scenario, options).outcome == Outcome::Inconclusive)
    scenario.steps.erase(scenario.steps.end() - 2);
  return false;
}

/// What could be seen from outside if the pod got its due.
std::vector<Expectation> Reproduction::expectations() const {
  const RevisionStore& revisions = testbed_.revisions;
  const Property property = violation_.property;
  std::vector<Expectation> all;
  if (property == Property::NoLostWakeup || property == Property::VerdictSound) {
    all.push_back({revisions[violation_.pod].name, Expectation::Is::Bound, {}, {}});
  } else if (property == Property::NoLostPreemption || property == Property::PreemptionHappens) {
    for (const Object* other : revisions.objects(execution_.end.api)) {
      if (!other->node.empty() && !other->terminating)
        all.push_back({other->name, Expectation::Is::Terminating, {}, {}});
    }
  }
  return all;
}

}  // namespace schedcheck
