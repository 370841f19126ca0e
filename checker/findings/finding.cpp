#include "checker/findings/finding.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "checker/findings/reproduce.hpp"
#include "checker/findings/shrink.hpp"
#include "checker/replay/replay.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "model/data/json.hpp"
#include "model/scenario/node_arrival.hpp"

namespace schedcheck {
namespace {

/// A scenario is run thousands of times while it shrinks, so one with many open choices has to be
/// given up early.
constexpr std::size_t shrinkingStates = 2000;

/// The setup of whichever candidate the shrinker is at. It seldom changes.
class Setups {
 public:
  explicit Setups(Release release) : release_(std::move(release)) {}

  const SchedulerSetup& of(const Scenario& scenario) {
    std::vector<std::string> key{compactJson(scenario.config.body)};
    for (const Document& plugin : scenario.plugins) key.push_back(plugin["name"].text());
    return setups_.try_emplace(key, release_, scenario.config, scenario.plugins).first->second;
  }

  /// Shrinking can take away arguments that a plugin insists on.
  bool accepts(const Scenario& scenario) {
    try {
      of(scenario);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

 private:
  Release release_;
  std::map<std::vector<std::string>, SchedulerSetup> setups_;
};

class FindingMaker {
 public:
  FindingMaker(const Release& release, ViolationId diagnosis, const FindingOptions& options)
      : diagnosis_(std::move(diagnosis)),
        options_(options),
        faulty_(release),
        sound_(options.baseline.value_or(release.withoutDefects())) {}

  std::optional<Finding> run(const Testbed& testbed, const Trace& execution) {
    Scenario scenario = toScenario(testbed, execution, !execution.start().timed);
    turnOffUnmodelled(scenario);
    // Its open choices can be too many to follow, unless it names the ones that it takes.
    if (!reproduce(scenario).found()) scenario.steps = toScenario(testbed, execution, true).steps;
    // The way round a loop can lie further out.
    while (!reproduce(scenario).found()) {
      if (stateLimit_ > RunnerOptions().stateLimit) throw NoReplay();
      stateLimit_ *= 4;
    }
    return finish(std::move(scenario));
  }

  std::optional<Finding> run(Scenario scenario) {
    turnOffUnmodelled(scenario);
    const Reproduction first = reproduce(scenario);
    if (!first.found()) return std::nullopt;
    diagnosis_ = first.diagnosis();
    return finish(std::move(scenario));
  }

 private:
  /// The violation was found without what is not modelled, so the scenario says that it is off.
  void turnOffUnmodelled(Scenario& scenario) {
    turnedOff_ = unmodelledIn(faulty_.of(scenario), scenario);
    scenario.config = withoutPlugins(scenario.config, turnedOff_);
    unmodelled_ = unmodelledIn(faulty_.of(scenario), scenario).size();
  }

  std::optional<Finding> finish(Scenario scenario) {
    if (!keeps(scenario)) return std::nullopt;
    scenario = shrink(std::move(scenario), [&](const Scenario& candidate) {
      return !options_.limits.isExpired() && faulty_.accepts(candidate) && keeps(candidate);
    });
    createNamespaces(scenario);

    Reproduction reproduction = reproduce(scenario);
    if (!reproduction.found()) throw NoReplay();
    Finding finding = reproduction.conclude(scenario, sound_.of(scenario));
    if (!turnedOff_.empty())
      finding.summary +=
          " That is without " + join(turnedOff_) + ", which may still reject the pod.";
    finding.scenario.description = finding.summary;
    finding.confirmable = !finding.race && passesRealValidation(finding.scenario) &&
                          reproduction.isBeyondDoubt(finding.scenario, sound_.of(scenario));
    finding.toldOn = faulty_.of(scenario).release;
    finding.release = finding.toldOn->name();
    return finding;
  }

  Reproduction reproduce(const Scenario& scenario) {
    return {faulty_.of(scenario), scenario, diagnosis_, stateLimit_};
  }

  /// A scenario that has got rid of its race does not take it up again. Nor does it gain a node
  /// that is ready from the start, which an API server would not create.
  bool keeps(const Scenario& candidate) {
    const int readyArrivals = countReadyArrivals(candidate);
    if (readyArrivals > readyArrivals_) return false;
    const SchedulerSetup& setup = faulty_.of(candidate);
    Reproduction reproduction = reproduce(candidate);
    if (!reproduction.found() || unmodelledIn(setup, candidate).size() > unmodelled_) return false;
    const Finding finding = reproduction.conclude(candidate, sound_.of(candidate));
    if (finding.race && !race_) return false;
    if (options_.baseline &&
        replay(sound_.of(candidate), finding.scenario, {false, stateLimit_ * 4}).outcome !=
            Outcome::Pass)
      return false;
    const int cost = options_.cost ? options_.cost(finding.scenario) : 0;
    if (cost > cost_) return false;
    cost_ = cost;
    readyArrivals_ = readyArrivals;
    race_ = finding.race;
    return true;
  }

  ViolationId diagnosis_;
  const FindingOptions& options_;
  Setups faulty_;
  Setups sound_;
  std::vector<std::string> turnedOff_;
  std::size_t unmodelled_ = 0;
  std::size_t stateLimit_ = shrinkingStates;
  bool race_ = true;
  int readyArrivals_ = std::numeric_limits<int>::max();
  int cost_ = std::numeric_limits<int>::max();
};

}  // namespace

bool reproduces(const SchedulerSetup& setup, const Scenario& scenario,
                const ViolationId& diagnosis) {
  return Reproduction(setup, scenario, diagnosis).found();
}

std::optional<Finding> makeFinding(const Testbed& testbed, const Trace& execution,
                                   const ViolationId& diagnosis, const FindingOptions& options) {
  const Release& release = testbed.scheduler.setup().release;
  return FindingMaker(release, diagnosis, options).run(testbed, execution);
}

std::optional<Finding> makeFinding(const Release& release, Scenario scenario, Property property,
                                   const std::string& plugin, const FindingOptions& options) {
  return FindingMaker(release, {property, plugin, "", ""}, options).run(std::move(scenario));
}

std::vector<std::string> blame(const Release& release, const Finding& finding) {
  std::vector<std::string> ids = blame(release, finding.scenario);
  if (!ids.empty() || std::holds_alternative<PropertyAssertion>(finding.scenario.steps.back()))
    return ids;
  // Without the defect the story can take another turn, where the expectation has no place.
  Scenario scenario = finding.scenario;
  scenario.steps.back() = PropertyAssertion{info(finding.diagnosis.property).name, {}};
  return blame(release, scenario);
}

void sortAndName(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& one) {
    return std::tuple(one.race, one.diagnosis.property, one.scenario.steps.size());
  });
  std::map<Property, int> counts;
  for (Finding& finding : findings) {
    const Property property = finding.diagnosis.property;
    finding.scenario.name = info(property).name + "-" + std::to_string(++counts[property]);
  }
}

}  // namespace schedcheck
