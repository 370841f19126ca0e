#include "conformance/differential/refinement_check.hpp"

#include <algorithm>
#include <cassert>
#include <map>

#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/reference_target.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

using Assertions = std::vector<ScenarioStep>;

StateAssertion inspectStep(const ObjectKey& pod, Symbol key, const Value& wanted) {
  return {{"inspect", Value::map({{"inspect", pod.text()}, {key, wanted}}), pod}};
}

/// Maps each pod that the first `steps` steps change to whether its last change deletes it.
std::map<ObjectKey, bool> podsOf(const Scenario& scenario, std::size_t steps) {
  std::map<ObjectKey, bool> pods;
  for (const ScenarioStep& step : std::span(scenario.steps).first(steps)) {
    const auto* change = std::get_if<Change>(&step);
    if (change != nullptr && change->target.kind == Kind::Pod)
      pods[change->target] = change->verb == Change::Verb::Delete;
  }
  return pods;
}

Scenario prefixOf(Scenario scenario, std::size_t steps) {
  scenario.steps.resize(steps);
  return scenario;
}

/// Returns the difference for the first assertion that the observation fails. The observation was
/// taken after the scenario's first `steps` steps.
std::optional<Difference> firstUnmet(const Scenario& scenario, std::size_t steps,
                                     const Assertions& assertions, const Observation& observed) {
  for (const ScenarioStep& assertion : assertions) {
    const std::string failure = failureOf(assertion, observed);
    if (failure.empty()) continue;
    // A `pop` is both the action and the assertion, so it replaces the last step.
    Scenario shown =
        prefixOf(scenario, steps - (std::holds_alternative<Operation>(assertion) ? 1 : 0));
    shown.steps.push_back(assertion);
    return Difference{shown, "step " + std::to_string(shown.steps.size()) + ": " + failure, steps};
  }
  return std::nullopt;
}

/// Returns assertions that describe the reference's queue, as far as the target can report it.
Assertions assertionsAboutQueue(const Observation& reference, const Scenario& scenario,
                                std::size_t steps, const TargetInfo& targetInfo) {
  Assertions assertions;
  if (reference.has("popped"))
    assertions.emplace_back(Operation{{"pop", Value::map({{"pop", reference["popped"]}})}});
  for (const auto& [pod, isDeleted] : podsOf(scenario, steps)) {
    std::vector<std::string> places = placesOf(pod, reference);
    // A queue is also allowed to drop an in-flight pod as soon as the pod is deleted.
    if (places.back() == "in-flight" && isDeleted) places.emplace_back("nowhere");
    assertions.emplace_back(inspectStep(pod, "in", strings(places)));
    if (targetInfo.capabilities.contains("nominator"))
      assertions.emplace_back(
          inspectStep(pod, "nominator", reference["queue"]["nominations"][pod.text()].text()));
  }
  for (const auto& [need, invariant] :
       {std::pair{"gauges", "gauges-match"}, {"in-flight-log", "no-in-flight-leak"}}) {
    if (targetInfo.capabilities.contains(need))
      assertions.emplace_back(
          StateAssertion{{"invariant", Value::map({{"invariant", invariant}})}});
  }
  // Assertions that the reference itself fails are dropped. For example, no assertion can say that
  // a pod is in two sub-queues, as it can be in a release with a defect.
  std::erase_if(assertions, [&](const ScenarioStep& assertion) {
    return !failureOf(assertion, reference).empty();
  });
  return assertions;
}

Comparison compareQueues(const Release& release, const TargetInfo& targetInfo,
                         const Scenario& scenario, const std::vector<Observation>& observed) {
  const auto reference = referenceTarget(release);
  reference->start(scenario);
  Comparison result;
  Value unschedulable;
  for (std::size_t i = 0; i < observed.size() && !result.difference; ++i) {
    const Observation allowed = reference->take(scenario.steps[i]);
    result.difference = firstUnmet(
        scenario, i + 1, assertionsAboutQueue(allowed, scenario, i + 1, targetInfo), observed[i]);
    const Value& queue = allowed["queue"];
    for (const Value& pod : unschedulable.items())
      result.makesPodFeasible |= std::ranges::count(queue["active"].items(), pod) +
                                     std::ranges::count(queue["backoff"].items(), pod) >
                                 0;
    unschedulable = queue["unschedulable"];
  }
  return result;
}

/// Matches a target's observations against the reference's branches, step by step.
class TraceMatcher {
 public:
  TraceMatcher(const Release& release, const TargetInfo& targetInfo, const Scenario& scenario)
      : scenario_(scenario),
        seesNominations_(targetInfo.capabilities.contains("nominations")),
        setup_(release, scenario.config, pluginFilesOf(scenario)),
        testbed_(setup_) {}

  /// Returns how many leading observations some run of the reference matches.
  std::size_t matchedSteps(const std::vector<Observation>& observed, bool racing,
                           Comparison& result) {
    ScenarioRunner runner(testbed_, impliedObjects(scenario_, testbed_.revisions), {racing});
    for (std::size_t i = 0; i < observed.size(); ++i) {
      const State before = runner.branches()[0].state;
      if (const std::string obstacle = runner.take(scenario_.steps[i]); !obstacle.empty())
        throw TargetError("the reference cannot follow: " + obstacle);
      std::vector<Branch> matching = runner.branches();
      std::erase_if(matching,
                    [&](const Branch& branch) { return !matches(branch, i + 1, observed[i]); });
      if (matching.empty() && runner.isPartial()) throw TargetError(tooManyVictimOrders);
      if (matching.empty()) return i;
      result.makesPodFeasible =
          result.makesPodFeasible || makesPodFeasible(testbed_, before, matching[0].state);
      runner.keep(std::move(matching));
    }
    return observed.size();
  }

  Difference differenceAt(std::size_t steps, const Observation& observed) {
    ScenarioRunner runner(testbed_, impliedObjects(scenario_, testbed_.revisions), {});
    for (std::size_t i = 0; i < steps; ++i) runner.take(scenario_.steps[i]);
    Assertions assertions;
    for (const auto& [pod, isDeleted] : podsOf(scenario_, steps))
      addCommonAssertions(pod, runner.branches(), assertions);
    return firstUnmet(scenario_, steps, assertions, observed)
        .value_or(Difference{
            prefixOf(scenario_, steps),
            "step " + std::to_string(steps) +
                ": after the target's earlier choices, no run of the reference ends in " +
                compactJson(observed["pods"]),
            steps, false});
  }

 private:
  const Revision* find(const Branch& branch, const ObjectKey& pod) const {
    return testbed_.revisions.find(testbed_.revisions.lookUp(branch.state.api, pod));
  }

  bool matches(const Branch& branch, std::size_t steps, const Observation& observed) const {
    return std::ranges::all_of(podsOf(scenario_, steps), [&](const auto& entry) {
      const ObjectKey& name = entry.first;
      const Revision* pod = find(branch, name);
      const auto actual = stateOf(name, observed);
      if (pod == nullptr || !actual) return pod == nullptr && !actual;
      return schedcheck::stateOf(*pod).text() == actual->text() &&
             (!seesNominations_ ||
              failureOf(inspectStep(name, "nominated", reportOf(*pod)["nominated"].text()),
                        observed)
                  .empty());
    });
  }

  /// Adds the assertions about the pod that hold on every branch.
  void addCommonAssertions(const ObjectKey& name, const std::vector<Branch>& branches,
                           Assertions& assertions) const {
    std::set<Expectation::Is> states;
    std::set<Symbol> nodes;
    std::set<Symbol> nominations;
    for (const Branch& branch : branches) {
      const Revision* pod = find(branch, name);
      if (pod == nullptr) return;
      states.insert(schedcheck::stateOf(*pod).is);
      if (!pod->node.empty()) nodes.insert(pod->node);
      nominations.insert(reportOf(*pod)["nominated"].symbol());
    }
    if (states.size() == 1)
      assertions.emplace_back(Expectation{name, *states.begin(), {nodes.begin(), nodes.end()}, {}});
    if (nominations.size() == 1 && seesNominations_)
      assertions.emplace_back(inspectStep(name, "nominated", *nominations.begin()));
  }

  const Scenario& scenario_;
  bool seesNominations_;
  SchedulerSetup setup_;
  Testbed testbed_;
};

}  // namespace

bool makesPodFeasible(Testbed& testbed, const State& before, const State& after) {
  return std::ranges::any_of(before.queue.entries, [&](const QueuedPodInfo& entry) {
    const Revision& pod = testbed.revisions[entry.pod];
    return entry.where == SubQueue::Unschedulable && entry.gatingPlugin == 0 &&
           testbed.revisions.lookUp(after.api, pod.objectId) != RevisionId::None &&
           holdsAfterRestart(testbed, after.api, {pod.name, Expectation::Is::Bound, {}, {}});
  });
}

Comparison compare(const Release& release, const TargetInfo& targetInfo, const Scenario& scenario,
                   const std::vector<Observation>& observed) {
  assert(observed.size() <= scenario.steps.size());
  if (scenario.level == Level::Queue) return compareQueues(release, targetInfo, scenario, observed);
  try {
    TraceMatcher matcher(release, targetInfo, scenario);
    Comparison result;
    if (matcher.matchedSteps(observed, false, result) == observed.size()) return result;
    const std::size_t matched = matcher.matchedSteps(observed, true, result);
    result.needsRace = matched == observed.size();
    if (!result.needsRace) result.difference = matcher.differenceAt(matched + 1, observed[matched]);
    return result;
  } catch (const TooManyStates&) {
    throw TargetError("the reference has too many nondeterministic choices to try");
  }
}

}  // namespace schedcheck::conformance
