// Generates a scenario of the cluster or framework level from a random world, as `fuzz` uses them.
// The scenario creates the world's objects, and then makes some of its changes in a random order.
// Most changes do not matter to an unschedulable pod, so each step samples several, and prefers one
// that makes such a pod feasible.
#include <algorithm>
#include <map>

#include "checker/replay/trace_to_scenario.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/differential/generator.hpp"
#include "conformance/differential/refinement_check.hpp"
#include "model/api/defaults.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/strict_validation.hpp"
#include "model/data/json.hpp"
#include "model/scenario/world.hpp"
#include "properties/random_world.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t maxChanges = 8;
constexpr std::size_t candidatesPerChange = 6;
constexpr std::size_t worldSizes = 12;
constexpr std::size_t maxStates = 20'000;
constexpr int maxWorlds = 10'000;

Document randomScript(const TargetInfo& targetInfo, Rng& rng) {
  using Texts = std::vector<std::string>;
  Texts parts{"name: Scripted"};
  if (targetInfo.capabilities.contains("pre-filter-skip") && rng.below(2) == 0)
    parts.emplace_back("preFilter: [{answer: Skip, podLabel: app}]");
  const std::string code = rng.anyOf(Texts{"Unschedulable", "UnschedulableAndUnresolvable"});
  parts.push_back(rng.anyOf(Texts{"filter", "filter", "reserve"}) + ": [{answer: " + code + ", " +
                  rng.anyOf(Texts{"node: n0", "beside: p1", "placed: p1"}) + "}]");
  parts.push_back("events: [" +
                  rng.anyOf(Texts{"", "{resource: Node, actions: [Add]}",
                                  "{resource: AssignedPod, actions: [Delete]}",
                                  "{resource: AssignedPod, actions: [Delete], label: app}"}) +
                  "]");
  return parseDocuments("script", "{" + join(parts) + "}").at(0);
}

bool isSupportedBy(const Scenario& scenario, const TargetInfo& targetInfo) {
  return std::ranges::includes(targetInfo.capabilities, needsOf(scenario)) &&
         std::ranges::includes(targetInfo.capabilities, featuresOf(scenario));
}

class ClusterScenarioGenerator {
 public:
  ClusterScenarioGenerator(const Release& release, Scenario start, Rng& rng)
      : scenario_(std::move(start)),
        setup_(release, scenario_.config, pluginFilesOf(scenario_)),
        testbed_(setup_),
        rng_(rng) {}

  /// Keeps the scenario's first `setupSteps` steps, and appends a random selection of the others.
  Scenario generate(std::size_t setupSteps) {
    runner_.emplace(testbed_, impliedObjects(scenario_, testbed_.revisions),
                    RunnerOptions{false, maxStates});
    std::vector<ScenarioStep> candidates(
        scenario_.steps.begin() + static_cast<std::ptrdiff_t>(setupSteps), scenario_.steps.end());
    scenario_.steps.resize(setupSteps);
    for (const ScenarioStep& step : scenario_.steps) runner_->take(step);

    for (std::size_t left = 2 + rng_.below(maxChanges - 1); left > 0 && !candidates.empty(); --left)
      addOneOf(candidates);
    return scenario_;
  }

 private:
  bool isPossible(const Change& change) const {
    return std::ranges::all_of(runner_->branches(), [&](const Branch& branch) {
      const bool exists =
          testbed_.revisions.lookUp(branch.state.api, change.target) != RevisionId::None;
      return exists != (change.verb == Change::Verb::Create);
    });
  }

  void addOneOf(std::vector<ScenarioStep>& candidates) {
    std::optional<ScenarioRunner> chosen;
    std::size_t position = 0;
    for (std::size_t tried = 0; tried < candidatesPerChange; ++tried) {
      const std::size_t at = rng_.below(candidates.size());
      ScenarioRunner next = *runner_;
      if (!isPossible(std::get<Change>(candidates[at])) || !next.take(candidates[at]).empty())
        continue;
      const bool makesFeasible =
          makesPodFeasible(testbed_, runner_->branches()[0].state, next.branches()[0].state);
      if (makesFeasible || !chosen) {
        chosen.emplace(std::move(next));
        position = at;
      }
      if (makesFeasible) break;
    }
    if (!chosen) return;
    runner_.emplace(std::move(*chosen));
    scenario_.steps.push_back(candidates[position]);
    candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(position));
  }

  Scenario scenario_;
  SchedulerSetup setup_;
  Testbed testbed_;
  Rng& rng_;
  std::optional<ScenarioRunner> runner_;
};

/// Returns a scenario with every candidate step, and the number of its setup steps. The setup
/// creates all objects except some of the pending pods. The other pods and the world's changes
/// follow. Returns nothing if the world has plugin files, or a pod that a real API server might
/// refuse.
std::optional<std::pair<Scenario, std::size_t>> candidateStepsOf(const World& world,
                                                                 bool hasStorage, Rng& rng) {
  if (!world.plugins.empty()) return std::nullopt;
  Scenario scenario{"", "", world.config, {}, {}};
  scenario.config.hasControllers = hasStorage;
  std::vector<ScenarioStep> early;
  std::vector<ScenarioStep> late;
  for (const Object& stored : world.objects) {
    const Object object = asSubmitted(stored);
    const bool isUsable =
        passesRealValidation(object) &&
        (hasStorage || (object.name.kind <= Kind::Namespace && !object.spec().has("volumes")));
    if (!isUsable && object.is(Kind::Pod)) return std::nullopt;
    if (!isUsable) continue;
    const bool isEarly = early.empty() || rng.below(2) == 0;
    (!object.isPending() ? scenario.steps
     : isEarly           ? early
                         : late)
        .emplace_back(Change::create(object));
  }
  std::ranges::stable_partition(scenario.steps, [](const ScenarioStep& step) {
    return std::get<Change>(step).target.kind != Kind::Pod;
  });
  std::ranges::copy(early, std::back_inserter(scenario.steps));
  const std::size_t setupSteps = scenario.steps.size();
  std::ranges::copy(late, std::back_inserter(scenario.steps));
  for (const Change& change : world.changes.value()) {
    if ((hasStorage || change.target.kind <= Kind::Namespace) && passesRealValidation(change))
      scenario.steps.emplace_back(change);
  }
  return std::pair(std::move(scenario), setupSteps);
}

}  // namespace

Scenario randomClusterScenario(const Release& release, const TargetInfo& targetInfo, Level level,
                               Rng& rng) {
  const bool hasStorage = level == Level::Cluster &&
                          std::ranges::includes(targetInfo.capabilities,
                                                Capabilities{"controllers", "dynamic-resources",
                                                             "volume-binding", "volume-limits"}) &&
                          rng.below(3) == 0;
  for (int tried = 0; tried < maxWorlds; ++tried) {
    const auto size = static_cast<int>(rng.below(worldSizes));
    const std::string world =
        hasStorage ? randomStorageWorld(rng.next(), 2 + (size % 2)) : randomWorld(rng.next(), size);
    auto steps = candidateStepsOf(parseWorld(parseDocuments("world", world)), hasStorage, rng);
    if (!steps) continue;
    auto& [scenario, setupSteps] = *steps;
    scenario.level = level;
    if (level == Level::Framework) scenario.scripts.push_back(randomScript(targetInfo, rng));
    if (!isSupportedBy(scenario, targetInfo)) continue;
    try {
      return ClusterScenarioGenerator(release, scenario, rng).generate(setupSteps);
    } catch (const TooManyStates&) {
      continue;
    }
  }
  throw InputError(targetInfo.name + " has too few capabilities for a random cluster");
}

}  // namespace schedcheck::conformance
