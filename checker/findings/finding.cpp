#include "checker/findings/finding.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "checker/findings/delay.hpp"
#include "checker/findings/reproduce.hpp"
#include "checker/findings/shrink.hpp"
#include "checker/findings/sufficient_defects.hpp"
#include "checker/replay/replay.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "model/data/json.hpp"
#include "model/scenario/node_arrival.hpp"
#include "reference/plugins/remote_plugin.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The initial limit on the states of one run. Shrinking runs thousands of candidates, so one with
/// many nondeterministic choices has to be given up early.
constexpr std::size_t shrinkingStates = 2000;

/// Caches the scheduler setup for each configuration and set of plugins that the shrinker tries.
class Setups {
 public:
  explicit Setups(Release release) : release_(std::move(release)) {}

  const SchedulerSetup& of(const Scenario& scenario) {
    std::vector<std::string> key{compactJson(scenario.config.body)};
    for (const Document& plugin : scenario.plugins) key.push_back(plugin["name"].text());
    return setups_.try_emplace(key, release_, scenario.config, scenario.plugins).first->second;
  }

  /// Whether the scenario's setup is valid. Shrinking can remove arguments that a plugin requires.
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
  FindingMaker(const Release& release, ViolationId violationId, const FindingOptions& options)
      : violationId_(std::move(violationId)),
        options_(options),
        faulty_(release),
        baseline_(options.baseline.value_or(release.withoutDefects())) {}

  std::optional<Finding> run(const Testbed& testbed, const Trace& trace) {
    Scenario scenario = toScenario(testbed, trace, !trace.start().timed, violationId_.property);
    if (violationId_.property != Property::Invariant) scenario.config.invariants = {};
    turnOffUnmodelled(scenario);
    // If the scenario has too many nondeterministic choices to follow, it names every step instead.
    if (!reproduce(scenario).found())
      scenario.steps = toScenario(testbed, trace, true, violationId_.property).steps;
    // The liveness search may need more states to find the loop again.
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
    violationId_ = first.violationId();
    return finish(std::move(scenario));
  }

 private:
  /// The plugins that the scenario's pods need, and that are not modelled or were left out.
  std::vector<std::string> missingIn(const Scenario& scenario) {
    const SchedulerSetup& setup = faulty_.of(scenario);
    std::vector<std::string> names = unmodelledIn(setup, scenario);
    for (const ScenarioStep& step :
         options_.leftOut.empty() ? std::span<const ScenarioStep>() : scenario.steps) {
      const auto* change = std::get_if<Change>(&step);
      if (change == nullptr || change->verb != Change::Verb::Create) continue;
      const Object pod(change->body);
      if (!awaitsScheduling(pod, setup)) continue;
      for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
        if (std::ranges::count(options_.leftOut, plugin->name()) > 0 && plugin->appliesTo(pod))
          appendUnique(names, plugin->name());
      }
    }
    return names;
  }

  /// The violation was found without the plugins that are not modelled, so the scenario disables
  /// them. A real scheduler then runs it in the same way.
  void turnOffUnmodelled(Scenario& scenario) {
    turnedOff_ = missingIn(scenario);
    scenario.config = withoutPlugins(scenario.config, turnedOff_);
    unmodelled_ = missingIn(scenario).size();
  }

  std::optional<Finding> finish(Scenario scenario) {
    if (!keeps(scenario)) return std::nullopt;
    scenario = shrink(
        std::move(scenario),
        [&](const Scenario& candidate) {
          return !options_.limits.isExpired() && faulty_.accepts(candidate) && keeps(candidate);
        },
        violationId_.property == Property::Invariant ? Kept::Setup
        : options_.keepsFields                       ? Kept::Fields
                                                     : Kept::Nothing);
    createNamespaces(scenario);

    Reproduction reproduction = reproduce(scenario);
    if (!reproduction.found()) throw NoReplay();
    Finding finding = reproduction.conclude(scenario, baseline_.of(scenario));
    measureDelay(reproduction, finding, stateLimit_ * 4);
    if (!turnedOff_.empty())
      finding.summary +=
          " That is without " + join(turnedOff_) + ", which may still reject the pod.";
    finding.scenario.description = finding.summary;
    finding.confirmable = !finding.race && passesRealValidation(finding.scenario) &&
                          reproduction.isConfirmable(finding.scenario, baseline_.of(scenario));
    // Where a plugin meets what its file does not describe, its answers are only a guess.
    std::vector<std::string> guessed = missingIn(finding.scenario);
    std::erase_if(guessed, [&](const std::string& name) {
      return !name.starts_with(violationId_.plugin + " with ");
    });
    if (!guessed.empty()) {
      finding.downgradeReason = {Limitation::Kind::NotModelled, "its pod", guessed};
      finding.confirmable = false;
    }
    finding.tracedOn = faulty_.of(scenario).release;
    finding.release = finding.tracedOn->name();
    return finding;
  }

  Reproduction reproduce(const Scenario& scenario) {
    return {faulty_.of(scenario), scenario, violationId_, stateLimit_};
  }

  /// Whether the candidate still shows the violation, and is no worse than the last one that was
  /// kept. It must not bring back a race, need more that is not modelled, cost more, or create more
  /// nodes that are ready from the start, which an API server would not do.
  bool keeps(const Scenario& candidate) {
    const int readyArrivals = countReadyArrivals(candidate);
    if (readyArrivals > readyArrivals_) return false;
    Reproduction reproduction = reproduce(candidate);
    if (!reproduction.found() || missingIn(candidate).size() > unmodelled_) return false;
    const Finding finding = reproduction.conclude(candidate, baseline_.of(candidate));
    if (finding.race && !race_) return false;
    if (options_.baseline &&
        replay(baseline_.of(candidate), finding.scenario, {false, stateLimit_ * 4}).outcome !=
            Outcome::Pass)
      return false;
    const int cost = options_.cost ? options_.cost(finding.scenario) : 0;
    if (cost > cost_) return false;
    cost_ = cost;
    readyArrivals_ = readyArrivals;
    race_ = finding.race;
    return true;
  }

  ViolationId violationId_;
  const FindingOptions& options_;
  Setups faulty_;
  /// The release that has to pass: the given baseline, or else the release without its defects.
  Setups baseline_;
  std::vector<std::string> turnedOff_;
  std::size_t unmodelled_ = 0;
  std::size_t stateLimit_ = shrinkingStates;
  bool race_ = true;
  int readyArrivals_ = std::numeric_limits<int>::max();
  int cost_ = std::numeric_limits<int>::max();
};

}  // namespace

bool reproduces(const SchedulerSetup& setup, const Scenario& scenario,
                const ViolationId& violationId) {
  return Reproduction(setup, scenario, violationId).found();
}

std::optional<Finding> makeFinding(const Testbed& testbed, const Trace& trace,
                                   const ViolationId& violationId, const FindingOptions& options) {
  const Release& release = testbed.scheduler.setup().release;
  return FindingMaker(release, violationId, options).run(testbed, trace);
}

std::optional<Finding> makeFinding(const Release& release, Scenario scenario, Property property,
                                   const std::string& plugin, const FindingOptions& options) {
  return FindingMaker(release, {property, plugin, "", ""}, options).run(std::move(scenario));
}

std::vector<std::string> responsibleDefects(const Release& release, const Finding& finding) {
  std::vector<std::string> ids = responsibleDefects(release, finding.scenario);
  const auto isStep = [](const ScenarioStep& step) { return std::holds_alternative<Run>(step); };
  if (std::ranges::any_of(finding.scenario.steps, isStep) &&
      std::ranges::none_of(finding.scenario.plugins, remoteOf))
    ids = sufficientDefects(release, finding, std::move(ids));
  if (!ids.empty() || std::holds_alternative<PropertyAssertion>(finding.scenario.steps.back()))
    return ids;
  // Without the defect the run can take another course, in which the expectation is wrong too. The
  // property itself holds on any course.
  Scenario scenario = finding.scenario;
  scenario.steps.back() = PropertyAssertion{info(finding.violationId.property).name, {}};
  return responsibleDefects(release, scenario);
}

void sortAndName(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& one) {
    const int severity = static_cast<int>(one.assessment.value_or(Assessment{}).severity);
    return std::tuple(one.violationId.property != Property::Invariant, -severity, one.race,
                      one.violationId.property, one.scenario.steps.size());
  });
  std::map<Property, int> counts;
  for (Finding& finding : findings) {
    const Property property = finding.violationId.property;
    finding.scenario.name = info(property).name + "-" + std::to_string(++counts[property]);
  }
}

}  // namespace schedcheck
