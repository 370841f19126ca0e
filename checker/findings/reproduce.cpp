#include "checker/findings/reproduce.hpp"

#include <algorithm>

#include "checker/replay/replay.hpp"
#include "checker/trace/source_places.hpp"

namespace schedcheck {
namespace {

/// The limit on states when all interleavings are followed.
constexpr std::size_t racingStates = 50'000;

}  // namespace

Reproduction::Reproduction(const SchedulerSetup& setup, const Scenario& scenario,
                           const ViolationId& wanted, std::size_t stateLimit)
    : testbed_(setup), stateLimit_(stateLimit) {
  std::vector<std::pair<Branch, Violation>> sites;
  RunnerOptions options{false, stateLimit};
  options.onViolation = [&](const Branch& branch, const Violation& violation) {
    if (violation.property == wanted.property) sites.emplace_back(branch, violation);
  };
  try {
    validate(scenario);
    ScenarioRunner runner(testbed_, impliedObjects(scenario, testbed_.revisions), options);
    const auto isFound = [&] {
      const auto fresh = std::exchange(sites, {});
      return std::ranges::any_of(fresh, [&](const auto& site) {
        trace_ = runner.traceOf(site.first);
        violation_ = site.second;
        violationId_ = classify(testbed_, trace_, violation_);
        return wanted.rule.empty() ? violationId_.plugin == wanted.plugin : violationId_ == wanted;
      });
    };
    for (const ScenarioStep& step : scenario.steps) {
      ++steps_;
      if (!runner.take(step).empty()) return;
      found_ = isFound();
      if (found_) return;
    }
    runner.startInvariants();
    found_ = isFound();
  } catch (const InputError&) {
    found_ = false;
  } catch (const TooManyStates&) {
    found_ = false;
  }
}

Finding Reproduction::conclude(Scenario scenario, const SchedulerSetup& baseline) {
  scenario.steps.resize(steps_);
  const bool certain = !trace_.loop && addExpectation(scenario, baseline);
  const bool race = !scenario.isPlain() || !certain;
  Finding finding{violationId_, summarize(testbed_.revisions, violation_), std::move(scenario),
                  describeTrace(testbed_, trace_), race};
  if (const Revision* pod = testbed_.revisions.find(violation_.pod)) finding.pod = pod->name;
  finding.detail = describeSourcePlaces(testbed_, trace_, violation_);
  return finding;
}

bool Reproduction::isConfirmable(const Scenario& scenario, const SchedulerSetup& baseline) {
  const RunnerOptions racing{true, racingStates};
  // Without hints, any event requeues a pod that is in flight, and with an extender even the events
  // that no plugin registers for are delivered. The scenario has to fail then too.
  const SchedulerSetup& setup = testbed_.scheduler.setup();
  const auto countingEveryEvent = [&] {
    return SchedulerSetup(setup.release.with(Feature::UnregisteredEventsDropped, false),
                          setup.config, setup.pluginFiles);
  };
  return replay(setup, scenario, racing).certain && isJustified(scenario, baseline, racing) &&
         (setup.release.has(Feature::SchedulerQueueingHints) ||
          replay(countingEveryEvent(), scenario, racing).certain);
}

/// Whether the scenario's last step asserts what a correct scheduler does. For a lost wake-up or
/// preemption, and for a plugin's state, a restart of the scheduler shows that. For any other
/// violation, the baseline does.
bool Reproduction::isJustified(const Scenario& scenario, const SchedulerSetup& baseline,
                               const RunnerOptions& options) {
  if (!dependsOnHistory(violation_.property) && violation_.property != Property::PluginBehaves)
    return replay(baseline, scenario, options).outcome == Outcome::Pass;
  return holdsAfterRestart(testbed_, trace_.end.api, std::get<Expectation>(scenario.steps.back()),
                           options);
}

/// Appends an expectation about a pod, which a real cluster can check, if there is one that fails.
/// Otherwise it appends an assertion of the property. Returns true if an expectation fails under
/// every nondeterministic choice.
bool Reproduction::addExpectation(Scenario& scenario, const SchedulerSetup& baseline) {
  const auto isSteppingMode = [](const ScenarioStep& step) {
    return std::holds_alternative<SteppingMode>(step);
  };
  const bool manual = std::ranges::count_if(scenario.steps, isSteppingMode) == 1;
  if (manual) scenario.steps.emplace_back(SteppingMode{false});
  const RunnerOptions options{false, stateLimit_};
  const SchedulerSetup& setup = testbed_.scheduler.setup();
  scenario.steps.emplace_back();
  for (const Expectation& expectation : expectations()) {
    scenario.steps.back() = expectation;
    if (!isJustified(scenario, baseline, options)) continue;
    const ReplayResult result = replay(setup, scenario, options);
    if (result.outcome == Outcome::Fail || result.outcome == Outcome::Unsupported)
      return result.certain;
  }
  scenario.steps.back() = PropertyAssertion{info(violation_.property).name, {}};
  // The violation has already happened, so the run to quiescence is left out if it has too many
  // states.
  if (manual && replay(setup, scenario, options).outcome == Outcome::Inconclusive)
    scenario.steps.erase(scenario.steps.end() - 2);
  return false;
}

/// The candidates for an expectation: what a correct scheduler would visibly do for the pod.
std::vector<Expectation> Reproduction::expectations() const {
  const RevisionStore& revisions = testbed_.revisions;
  const Property property = violation_.property;
  std::vector<Expectation> all;
  if (property == Property::NoLostWakeup || property == Property::VerdictSound ||
      violation_.clause == staleStateClause) {
    all.push_back({revisions[violation_.pod].name, Expectation::Is::Bound, {}, {}});
  } else if (violation_.clause == overAdmitsClause) {
    all.push_back({revisions[violation_.pod].name, Expectation::Is::Pending, {}, {}});
  } else if (property == Property::NoLostPreemption || property == Property::PreemptionHappens) {
    for (const Object* other : revisions.objects(trace_.end.api)) {
      if (!other->node.empty() && !other->terminating)
        all.push_back({other->name, Expectation::Is::Terminating, {}, {}});
    }
  }
  return all;
}

}  // namespace schedcheck
