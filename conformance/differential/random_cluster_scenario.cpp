// A history is a random world of `fuzz`, with some of its changes in a random order. Most random
// changes are of no concern to a parked pod, so of several the one that makes it fit is preferred.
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

constexpr std::size_t mostChanges = 8;
constexpr std::size_t candidatesPerChange = 6;
constexpr std::size_t worldSizes = 12;
constexpr std::size_t mostStates = 20'000;
constexpr int mostWorlds = 10'000;

Document randomScript(const TargetInfo& offer, Rng& dice) {
  using Texts = std::vector<std::string>;
  Texts parts{"name: Scripted"};
  if (offer.capabilities.contains("pre-filter-skip") && dice.below(2) == 0)
    parts.emplace_back("preFilter: [{answer: Skip, podLabel: app}]");
  const std::string code = dice.anyOf(Texts{"Unschedulable", "UnschedulableAndUnresolvable"});
  parts.push_back(dice.anyOf(Texts{"filter", "filter", "reserve"}) + ": [{answer: " + code + ", " +
                  dice.anyOf(Texts{"node: n0", "beside: p1", "placed: p1"}) + "}]");
  parts.push_back("events: [" +
                  dice.anyOf(Texts{"", "{resource: Node, actions: [Add]}",
                                   "{resource: AssignedPod, actions: [Delete]}",
                                   "{resource: AssignedPod, actions: [Delete], label: app}"}) +
                  "]");
  return parseDocuments("script", "{" + join(parts) + "}").at(0);
}

bool suits(const Scenario& scenario, const TargetInfo& offer) {
  return std::ranges::includes(offer.capabilities, needsOf(scenario)) &&
         std::ranges::includes(offer.capabilities, featuresOf(scenario));
}

/// A kubelet refuses the second such pod. Until it has, kube-scheduler's cache takes the port for
/// free as soon as either has gone, which the reference does not imitate.
bool givesPortTwice(const RevisionStore& revisions, ObjectSetId api) {
  std::map<std::pair<Symbol, std::string>, const Object*> holders;
  for (const Object* pod : revisions.objects(api)) {
    for (const Symbol list : {"containers", "initContainers"}) {
      for (const Value& container : pod->manifest["spec"][list].items()) {
        for (const Value& port : container["ports"].items()) {
          const Value key = port.with({"containerPort"}, {}).with({"name"}, {});
          if (!pod->node.empty() && port.has("hostPort") &&
              holders.try_emplace({pod->node, compactJson(key)}, pod).first->second != pod)
            return true;
        }
      }
    }
  }
  return false;
}

class HistoryWriter {
 public:
  HistoryWriter(const Release& release, Scenario start, Rng& dice)
      : scenario_(std::move(start)),
        setup_(release, scenario_.config, pluginFilesOf(scenario_)),
        testbed_(setup_),
        dice_(dice) {}

  /// The scenario has all that may happen. Its first `fixed` steps stay as they are.
  std::optional<Scenario> write(std::size_t fixed) {
    runner_.emplace(testbed_, impliedObjects(scenario_, testbed_.revisions),
                    RunnerOptions{false, mostStates});
    std::vector<ScenarioStep> pool(scenario_.steps.begin() + static_cast<std::ptrdiff_t>(fixed),
                                   scenario_.steps.end());
    scenario_.steps.resize(fixed);
    for (const ScenarioStep& step : scenario_.steps) runner_->take(step);
    if (!isRealistic(*runner_)) return std::nullopt;
    for (std::size_t left = 2 + dice_.below(mostChanges - 1); left > 0 && !pool.empty(); --left)
      addOneOf(pool);
    return scenario_;
  }

 private:
  bool isRealistic(const ScenarioRunner& runner) const {
    return std::ranges::none_of(runner.branches(), [&](const Branch& branch) {
      return givesPortTwice(testbed_.revisions, branch.state.api);
    });
  }

  bool isPossible(const Change& change) const {
    return std::ranges::all_of(runner_->branches(), [&](const Branch& branch) {
      const bool exists =
          testbed_.revisions.lookUp(branch.state.api, change.target) != RevisionId::None;
      return exists != (change.verb == Change::Verb::Create);
    });
  }

  void addOneOf(std::vector<ScenarioStep>& pool) {
    std::optional<ScenarioRunner> chosen;
    std::size_t position = 0;
    for (std::size_t tried = 0; tried < candidatesPerChange; ++tried) {
      const std::size_t at = dice_.below(pool.size());
      ScenarioRunner next = *runner_;
      if (!isPossible(std::get<Change>(pool[at])) || !next.take(pool[at]).empty() ||
          !isRealistic(next))
        continue;
      const bool frees =
          freesParkedPod(testbed_, runner_->branches()[0].state, next.branches()[0].state);
      if (frees || !chosen) {
        chosen.emplace(std::move(next));
        position = at;
      }
      if (frees) break;
    }
    if (!chosen) return;
    runner_.emplace(std::move(*chosen));
    scenario_.steps.push_back(pool[position]);
    pool.erase(pool.begin() + static_cast<std::ptrdiff_t>(position));
  }

  Scenario scenario_;
  SchedulerSetup setup_;
  Testbed testbed_;
  Rng& dice_;
  std::optional<ScenarioRunner> runner_;
};

/// The scenery and the first pending pods, how many steps they are, and then all else. None if a
/// real API server might not take the world's pods and nodes.
std::optional<std::pair<Scenario, std::size_t>> stepsOf(const World& world, Rng& dice) {
  if (!world.plugins.empty()) return std::nullopt;
  Scenario scenario{"", "", world.config, {}, {}};
  std::vector<ScenarioStep> early;
  std::vector<ScenarioStep> late;
  for (const Object& stored : world.objects) {
    const Object object = asSubmitted(stored);
    if (!passesRealValidation(object) && object.is(Kind::Pod)) return std::nullopt;
    if (!passesRealValidation(object)) continue;
    const bool isEarly = early.empty() || dice.below(2) == 0;
    (!object.isPending() ? scenario.steps
     : isEarly           ? early
                         : late)
        .emplace_back(Change::create(object));
  }
  std::ranges::stable_partition(scenario.steps, [](const ScenarioStep& step) {
    return std::get<Change>(step).target.kind != Kind::Pod;
  });
  std::ranges::copy(early, std::back_inserter(scenario.steps));
  const std::size_t fixed = scenario.steps.size();
  std::ranges::copy(late, std::back_inserter(scenario.steps));
  for (const Change& change : world.changes.value()) {
    const Kind kind = change.target.kind;
    if ((kind == Kind::Pod || kind == Kind::Node || kind == Kind::Namespace) &&
        passesRealValidation(change))
      scenario.steps.emplace_back(change);
  }
  return std::pair(std::move(scenario), fixed);
}

}  // namespace

Scenario randomHistory(const Release& release, const TargetInfo& offer, Level level, Rng& dice) {
  for (int tried = 0; tried < mostWorlds; ++tried) {
    const auto size = static_cast<int>(dice.below(worldSizes));
    auto steps = stepsOf(parseWorld(parseDocuments("world", randomWorld(dice.next(), size))), dice);
    if (!steps) continue;
    auto& [scenario, fixed] = *steps;
    scenario.level = level;
    if (level == Level::Framework) scenario.scripts.push_back(randomScript(offer, dice));
    if (!suits(scenario, offer)) continue;
    try {
      if (auto history = HistoryWriter(release, scenario, dice).write(fixed)) return *history;
    } catch (const TooManyStates&) {
      continue;
    }
  }
  throw InputError(offer.name + " has too few capabilities for a random cluster");
}

}  // namespace schedcheck::conformance
