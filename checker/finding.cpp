#include "checker/finding.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "checker/replay.hpp"
#include "checker/shrink.hpp"
#include "checker/transcript.hpp"
#include "model/json.hpp"

namespace schedcheck {
namespace {

/// The most states spent on showing that no interleaving saves the pod.
constexpr std::size_t racingStates = 50'000;

/// A scenario is run thousands of times while it shrinks, so one with many open choices has to be
/// given up early.
constexpr std::size_t shrinkingStates = 2000;

/// A scenario run as far as the first violation of one kind. With no rule in `wanted`, any rule and
/// any change will do.
class Reproduction {
 public:
  Reproduction(const Setup& setup, const Scenario& scenario, const Diagnosis& wanted,
               std::size_t stateLimit)
      : testbed_(setup), stateLimit_(stateLimit) {
    std::vector<std::pair<Branch, Violation>> sightings;
    RunnerOptions options{false, stateLimit};
    options.onViolation = [&](const Branch& branch, const Violation& violation) {
      if (violation.property == wanted.property) sightings.emplace_back(branch, violation);
    };
    try {
      validate(scenario);
      Runner runner(testbed_, impliedObjects(scenario, testbed_.catalog), options);
      for (const ScenarioStep& step : scenario.steps) {
        ++steps_;
        if (!runner.take(step).empty()) return;
        for (const auto& [branch, violation] : std::exchange(sightings, {})) {
          execution_ = runner.executionOf(branch);
          violation_ = violation;
          diagnosis_ = diagnose(testbed_, execution_, violation);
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

  bool found() const { return found_; }
  const Diagnosis& diagnosis() const { return diagnosis_; }

  /// Ends the scenario at the violation, with a step that says what should have happened.
  Finding conclude(Scenario scenario, const Setup& sound) {
    scenario.steps.resize(steps_);
    const bool certain = !execution_.loop && addExpectation(scenario, sound);
    const bool race = !scenario.isPlain() || !certain;
    return {diagnosis_, summarize(testbed_.catalog, violation_), std::move(scenario),
            tell(testbed_, execution_), race};
  }

  /// Whether every interleaving fails the expectation, and every one meets it once the cause is
  /// gone.
  bool isBeyondDoubt(const Scenario& scenario, const Setup& sound) {
    const RunnerOptions racing{true, racingStates};
    // Without hints any event rescues a pod in flight, and an extender makes every event count.
    const Setup& setup = testbed_.scheduler.setup();
    const auto attentive = [&] {
      return Setup(setup.release.with(Feature::UnheardEventsDropped, false), setup.config,
                   setup.pluginFiles);
    };
    return replay(setup, scenario, racing).certain && isRight(scenario, sound, racing) &&
           (setup.release.has(Feature::QueueingHints) ||
            replay(attentive(), scenario, racing).certain);
  }

 private:
  /// Whether the last step is what should happen. A restart cures a pod that is parked by mistake;
  /// any other fault takes a sound scheduler.
  bool isRight(const Scenario& scenario, const Setup& sound, const RunnerOptions& options) {
    if (!dependsOnHistory(violation_.property))
      return replay(sound, scenario, options).outcome == Outcome::Pass;
    return holdsAfterRestart(testbed_, execution_.end.api,
                             std::get<Expectation>(scenario.steps.back()), options);
  }

  /// One that can be seen from outside if there is any, or else the property. True if it fails
  /// under every open choice.
  bool addExpectation(Scenario& scenario, const Setup& sound) {
    const auto isPace = [](const ScenarioStep& step) { return std::holds_alternative<Pace>(step); };
    const bool manual = std::ranges::count_if(scenario.steps, isPace) == 1;
    if (manual) scenario.steps.emplace_back(Pace{false});
    const RunnerOptions options{false, stateLimit_};
    const Setup& setup = testbed_.scheduler.setup();
    scenario.steps.emplace_back();
    for (const Expectation& expectation : expectations()) {
      scenario.steps.back() = expectation;
      if (!isRight(scenario, sound, options)) continue;
      const ReplayResult result = replay(setup, scenario, options);
      if (result.outcome == Outcome::Fail || result.outcome == Outcome::Unsupported)
        return result.certain;
    }
    scenario.steps.back() = Holds{info(violation_.property).name, {}};
    // The violation has happened, so the way to rest can be left out if it is too wide to follow.
    if (manual && replay(setup, scenario, options).outcome == Outcome::Inconclusive)
      scenario.steps.erase(scenario.steps.end() - 2);
    return false;
  }

  /// What could be seen from outside if the pod got its due.
  std::vector<Expectation> expectations() const {
    const Catalog& catalog = testbed_.catalog;
    const Property property = violation_.property;
    std::vector<Expectation> all;
    if (property == Property::NoLostWakeup || property == Property::VerdictSound) {
      all.push_back({catalog[violation_.pod].name, Expectation::Is::Bound, {}, {}});
    } else if (property == Property::NoLostPreemption || property == Property::PreemptionHappens) {
      for (const Object* other : catalog.objects(execution_.end.api)) {
        if (!other->node.empty() && !other->terminating)
          all.push_back({other->name, Expectation::Is::Terminating, {}, {}});
      }
    }
    return all;
  }

  Testbed testbed_;
  std::size_t stateLimit_;
  Execution execution_;
  Violation violation_;
  Diagnosis diagnosis_;
  std::size_t steps_ = 0;
  bool found_ = false;
};

/// The setup of whichever candidate the shrinker is at. It seldom changes.
class Setups {
 public:
  explicit Setups(Release release) : release_(std::move(release)) {}

  const Setup& of(const Scenario& scenario) {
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
  std::map<std::vector<std::string>, Setup> setups_;
};

class FindingMaker {
 public:
  FindingMaker(const Release& release, Diagnosis diagnosis, const FindingOptions& options)
      : diagnosis_(std::move(diagnosis)),
        options_(options),
        faulty_(release),
        sound_(options.baseline.value_or(release.withoutDefects())) {}

  std::optional<Finding> run(const Testbed& testbed, const Execution& execution) {
    Scenario scenario = transcribe(testbed, execution, !execution.start().timed);
    turnOffUnmodelled(scenario);
    // Its open choices can be too many to follow, unless it names the ones that it takes.
    if (!reproduce(scenario).found()) scenario.steps = transcribe(testbed, execution, true).steps;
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
    scenario.config = withoutPlugins(scenario.config, unmodelledIn(faulty_.of(scenario), scenario));
    unmodelled_ = unmodelledIn(faulty_.of(scenario), scenario).size();
  }

  std::optional<Finding> finish(Scenario scenario) {
    if (!keeps(scenario)) return std::nullopt;
    scenario = shrink(std::move(scenario), [&](const Scenario& candidate) {
      return !options_.limits.isLate() && faulty_.accepts(candidate) && keeps(candidate);
    });
    createNamespaces(scenario);

    Reproduction reproduction = reproduce(scenario);
    if (!reproduction.found()) throw NoReplay();
    Finding finding = reproduction.conclude(scenario, sound_.of(scenario));
    finding.scenario.description = finding.summary;
    finding.confirmable = !finding.race && isPortable(finding.scenario) &&
                          reproduction.isBeyondDoubt(finding.scenario, sound_.of(scenario));
    finding.release = faulty_.of(scenario).release.name();
    return finding;
  }

  Reproduction reproduce(const Scenario& scenario) {
    return {faulty_.of(scenario), scenario, diagnosis_, stateLimit_};
  }

  /// A scenario that has got rid of its race does not take it up again.
  bool keeps(const Scenario& candidate) {
    const Setup& setup = faulty_.of(candidate);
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
    race_ = finding.race;
    return true;
  }

  Diagnosis diagnosis_;
  const FindingOptions& options_;
  Setups faulty_;
  Setups sound_;
  std::size_t unmodelled_ = 0;
  std::size_t stateLimit_ = shrinkingStates;
  bool race_ = true;
  int cost_ = std::numeric_limits<int>::max();
};

}  // namespace

bool reproduces(const Setup& setup, const Scenario& scenario, const Diagnosis& diagnosis) {
  return Reproduction(setup, scenario, diagnosis, RunnerOptions().stateLimit).found();
}

std::optional<Finding> makeFinding(const Testbed& testbed, const Execution& execution,
                                   const Diagnosis& diagnosis, const FindingOptions& options) {
  const Release& release = testbed.scheduler.setup().release;
  return FindingMaker(release, diagnosis, options).run(testbed, execution);
}

std::optional<Finding> makeFinding(const Release& release, Scenario scenario, Property property,
                                   const std::string& plugin, const FindingOptions& options) {
  return FindingMaker(release, {property, plugin, "", ""}, options).run(std::move(scenario));
}

std::vector<std::string> blame(const Release& release, const Finding& finding) {
  std::vector<std::string> ids = blame(release, finding.scenario);
  if (!ids.empty() || std::holds_alternative<Holds>(finding.scenario.steps.back())) return ids;
  // Without the defect the story can take another turn, where the expectation has no place.
  Scenario scenario = finding.scenario;
  scenario.steps.back() = Holds{info(finding.diagnosis.property).name, {}};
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
