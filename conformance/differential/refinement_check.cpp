#include "conformance/differential/refinement_check.hpp"

#include <algorithm>
#include <map>

#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/reference_target.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

using Claims = std::vector<ScenarioStep>;

StateAssertion inspection(const ObjectKey& pod, Symbol key, const Value& wanted) {
  return {{"inspect", Value::map({{"inspect", pod.text()}, {key, wanted}}), pod}};
}

bool isDeleted(const ObjectKey& pod, std::span<const ScenarioStep> steps) {
  bool deleted = false;
  for (const ScenarioStep& step : steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change != nullptr && change->target == pod) deleted = change->verb == Change::Verb::Delete;
  }
  return deleted;
}

std::set<ObjectKey> podsOf(const Scenario& scenario, std::size_t steps) {
  std::set<ObjectKey> pods;
  for (const ScenarioStep& step : std::span(scenario.steps).first(steps)) {
    const auto* change = std::get_if<Change>(&step);
    if (change != nullptr && change->target.kind == Kind::Pod) pods.insert(change->target);
  }
  return pods;
}

Scenario prefixOf(Scenario scenario, std::size_t steps) {
  scenario.steps.resize(steps);
  return scenario;
}

/// The first claim that the observation fails, after the first steps of the scenario.
std::optional<Difference> firstUnmet(const Scenario& scenario, std::size_t steps,
                                     const Claims& claims, const Observation& seen) {
  for (const ScenarioStep& claim : claims) {
    const std::string failure = failureOf(claim, seen);
    if (failure.empty()) continue;
    // What a pop gives is expected by the pop itself.
    Scenario shown = prefixOf(scenario, steps - (std::holds_alternative<Operation>(claim) ? 1 : 0));
    shown.steps.push_back(claim);
    return Difference{shown, "step " + std::to_string(shown.steps.size()) + ": " + failure, steps};
  }
  return std::nullopt;
}

Claims claimsAboutQueue(const Observation& reference, const Scenario& scenario, std::size_t steps,
                        const TargetInfo& offer) {
  Claims claims;
  if (reference.has("popped"))
    claims.emplace_back(Operation{{"pop", Value::map({{"pop", reference["popped"]}})}});
  for (const ObjectKey& pod : podsOf(scenario, steps)) {
    std::vector<std::string> places = placesOf(pod, reference);
    // A queue may as well forget a pod in flight as soon as it is deleted.
    if (places.back() == "in-flight" && isDeleted(pod, std::span(scenario.steps).first(steps)))
      places.emplace_back("nowhere");
    claims.emplace_back(inspection(pod, "in", strings(places)));
    if (offer.capabilities.contains("nominator"))
      claims.emplace_back(
          inspection(pod, "nominator", reference["queue"]["nominations"][pod.text()].text()));
  }
  for (const auto& [need, invariant] :
       {std::pair{"gauges", "gauges-match"}, {"in-flight-log", "no-in-flight-leak"}}) {
    if (offer.capabilities.contains(need))
      claims.emplace_back(StateAssertion{{"invariant", Value::map({{"invariant", invariant}})}});
  }
  // No step can say that a pod is in two places, as it is in a faulty release.
  std::erase_if(claims,
                [&](const ScenarioStep& claim) { return !failureOf(claim, reference).empty(); });
  return claims;
}

Comparison compareQueues(const Release& release, const TargetInfo& offer, const Scenario& scenario,
                         const std::vector<Observation>& seen) {
  const auto reference = referenceTarget(release);
  reference->start(scenario);
  Comparison result;
  Value parked;
  for (std::size_t i = 0; i < seen.size() && !result.difference; ++i) {
    const Observation allowed = reference->take(scenario.steps[i]);
    result.difference =
        firstUnmet(scenario, i + 1, claimsAboutQueue(allowed, scenario, i + 1, offer), seen[i]);
    const Value& queue = allowed["queue"];
    for (const Value& pod : parked.items())
      result.freesParkedPod |= std::ranges::count(queue["active"].items(), pod) +
                                   std::ranges::count(queue["backoff"].items(), pod) >
                               0;
    parked = queue["unschedulable"];
  }
  return result;
}

/// Follows the target through the reference's branches, and drops those that it has not taken.
class TraceMatcher {
 public:
  TraceMatcher(const Release& release, const TargetInfo& offer, const Scenario& scenario)
      : scenario_(scenario),
        seesNominations_(offer.capabilities.contains("nominations")),
        setup_(release, scenario.config, pluginFilesOf(scenario)),
        testbed_(setup_) {}

  /// How many steps some branch explains.
  std::size_t follow(const std::vector<Observation>& seen, bool racing, Comparison& result) {
    ScenarioRunner runner(testbed_, impliedObjects(scenario_, testbed_.revisions), {racing});
    for (std::size_t i = 0; i < seen.size(); ++i) {
      const State before = runner.branches()[0].state;
      if (const std::string obstacle = runner.take(scenario_.steps[i]); !obstacle.empty())
        throw TargetError("the reference cannot follow: " + obstacle);
      std::vector<Branch> alike = runner.branches();
      std::erase_if(alike, [&](const Branch& branch) { return !explains(branch, i + 1, seen[i]); });
      if (alike.empty() && runner.isPartial()) throw TargetError(tooManyVictimOrders);
      if (alike.empty()) return i;
      result.freesParkedPod =
          result.freesParkedPod || freesParkedPod(testbed_, before, alike[0].state);
      runner.keep(std::move(alike));
    }
    return seen.size();
  }

  Difference differenceAt(std::size_t steps, const Observation& seen) {
    ScenarioRunner runner(testbed_, impliedObjects(scenario_, testbed_.revisions), {});
    for (std::size_t i = 0; i < steps; ++i) runner.take(scenario_.steps[i]);
    Claims claims;
    for (const ObjectKey& pod : podsOf(scenario_, steps))
      addCommonClaims(pod, runner.branches(), claims);
    return firstUnmet(scenario_, steps, claims, seen)
        .value_or(Difference{
            prefixOf(scenario_, steps),
            "step " + std::to_string(steps) +
                ": after the target's earlier choices, no run of the reference ends in " +
                compactJson(seen["pods"]),
            steps, false});
  }

 private:
  const Revision* find(const Branch& branch, const ObjectKey& pod) const {
    return testbed_.revisions.find(testbed_.revisions.lookUp(branch.state.api, pod));
  }

  bool explains(const Branch& branch, std::size_t steps, const Observation& seen) const {
    return std::ranges::all_of(podsOf(scenario_, steps), [&](const ObjectKey& name) {
      const Revision* pod = find(branch, name);
      const auto actual = stateOf(name, seen);
      if (pod == nullptr || !actual) return pod == nullptr && !actual;
      return schedcheck::stateOf(*pod).text() == actual->text() &&
             (!seesNominations_ ||
              failureOf(inspection(name, "nominated", reportOf(*pod)["nominated"].text()), seen)
                  .empty());
    });
  }

  /// What is true of the pod under every open choice.
  void addCommonClaims(const ObjectKey& name, const std::vector<Branch>& branches,
                       Claims& claims) const {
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
      claims.emplace_back(Expectation{name, *states.begin(), {nodes.begin(), nodes.end()}, {}});
    if (nominations.size() == 1 && seesNominations_)
      claims.emplace_back(inspection(name, "nominated", *nominations.begin()));
  }

  const Scenario& scenario_;
  bool seesNominations_;
  SchedulerSetup setup_;
  Testbed testbed_;
};

}  // namespace

bool freesParkedPod(Testbed& testbed, const State& before, const State& after) {
  return std::ranges::any_of(before.queue.entries, [&](const QueuedPodInfo& entry) {
    const Revision& pod = testbed.revisions[entry.pod];
    return entry.where == SubQueue::Unschedulable && entry.gate == 0 &&
           testbed.revisions.lookUp(after.api, pod.slot) != RevisionId::None &&
           holdsAfterRestart(testbed, after.api, {pod.name, Expectation::Is::Bound, {}, {}});
  });
}

Comparison compare(const Release& release, const TargetInfo& offer, const Scenario& scenario,
                   const std::vector<Observation>& seen) {
  if (scenario.level == Level::Queue) return compareQueues(release, offer, scenario, seen);
  try {
    TraceMatcher follower(release, offer, scenario);
    Comparison result;
    if (follower.follow(seen, false, result) == seen.size()) return result;
    const std::size_t explained = follower.follow(seen, true, result);
    result.needsRace = explained == seen.size();
    if (!result.needsRace)
      result.difference = follower.differenceAt(explained + 1, seen[explained]);
    return result;
  } catch (const TooManyStates&) {
    throw TargetError("the reference's open choices are too many to try");
  }
}

}  // namespace schedcheck::conformance
