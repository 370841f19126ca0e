#include "checker/findings/sufficient_defects.hpp"

#include <algorithm>

#include "checker/explore/explore.hpp"
#include "checker/explore/instance.hpp"
#include "model/scenario/setup_phase.hpp"

namespace schedcheck {
namespace {

/// A search that has found nothing after this many states leaves the defect named.
constexpr std::size_t statesPerDefect = 100'000;

/// The scenario's initial objects and pending pods, with its other changes as those that may
/// happen.
World worldOfScenario(const Scenario& scenario) {
  World world;
  world.config = scenario.config;
  world.changes.emplace();
  SetupPhase setup;
  bool isSetup = true;
  for (const ScenarioStep& step : scenario.steps) {
    isSetup &= !setup.endsWith(step);
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) continue;
    const bool isNew = std::ranges::count(world.objects, change->target, &Object::name) == 0;
    if (change->verb == Change::Verb::Create && isNew &&
        (isSetup || Object(change->body).isPending())) {
      world.objects.push_back(applyChange(*change, nullptr).after.value());
    } else {
      world.changes->push_back(*change);
    }
  }
  return world;
}

bool hasViolation(const Release& release, const Finding& finding) {
  const SchedulerSetup setup(release, finding.scenario.config, finding.scenario.plugins);
  const World world = worldOfScenario(finding.scenario);
  const ModelInstance instance(world, setup);
  const PropertySet wanted = only(finding.violationId.property);
  // The script may have an injected fault too.
  const SearchBounds bounds{.changes = static_cast<int>(world.changes->size()) + 1};
  const TransitionSystem system(instance.testbed, instance.environment, bounds.checking(wanted));
  return explore(instance.testbed, system, wanted, {1, {.states = statesPerDefect}, {}})
      .counterexamples.contains(finding.violationId);
}

}  // namespace

std::vector<std::string> sufficientDefects(const Release& release, const Finding& finding,
                                           std::vector<std::string> defects) {
  for (const std::string& id : std::vector(defects)) {
    if (defects.size() < 2) break;
    std::vector<std::string> fixed = release.defectIds();
    std::erase_if(fixed, [&](const std::string& one) {
      return one != id && std::ranges::count(defects, one) > 0;
    });
    if (hasViolation(release.without(fixed), finding)) std::erase(defects, id);
  }
  return defects;
}

}  // namespace schedcheck
