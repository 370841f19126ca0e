#include "checker/finding.hpp"

#include <algorithm>
#include <set>

#include "checker/replay.hpp"
#include "checker/shrink.hpp"
#include "model/defaults.hpp"
#include "model/validation.hpp"

namespace schedcheck {
namespace {

/// The most states spent on showing that no interleaving saves the pod.
constexpr std::size_t racingStates = 50'000;

/// Gives a pod what an API server insists on and no scheduler reads, and takes away our own UID.
Change submittable(Change change) {
  if (change.verb != Change::Verb::Create || change.target.kind != Kind::Pod) return change;
  if (change.body["metadata"]["uid"].text().starts_with('#')) {
    change.body = change.body.with({"metadata", "uid"}, {});
  }
  const Value spec = change.body["spec"];
  for (const std::string list : {"containers", "initContainers"}) {
    std::vector<Value> containers(spec[list].items().begin(), spec[list].items().end());
    if (containers.empty() && list == "containers") containers.push_back(Value::map({}));
    for (std::size_t i = 0; i < containers.size(); ++i) {
      const std::string name = (list == "containers" ? "app-" : "init-") + std::to_string(i + 1);
      containers[i] = merged(Value::map({{"name", name}, {"image", "pause"}}), containers[i]);
    }
    if (!containers.empty())
      change.body = change.body.with({"spec", list}, Value::list(containers));
  }
  return change;
}

void addInitialObjects(const Catalog& catalog, ViewId view, std::vector<ScenarioStep>& steps) {
  std::vector<const Object*> objects = catalog.objects(view);
  std::ranges::stable_sort(objects, {}, [](const Object* object) {
    return std::pair(object->is(Kind::Pod), !object->is(Kind::Namespace));
  });
  for (const Object* object : objects) {
    // Only a delete makes a pod terminate, and only an eviction marks it as a victim.
    const bool terminates = object->terminating && !object->evicted;
    const Object created =
        terminates ? object->with({"metadata", "deletionTimestamp"}, {}) : *object;
    steps.emplace_back(submittable(Change::create(asSubmitted(created))));
    if (terminates) steps.emplace_back(Change::terminate(object->name));
  }
}

/// The execution as a scenario, with no expectation yet. Unless `manual`, only its changes.
Scenario transcribe(const Testbed& testbed, const Execution& execution, bool manual) {
  const Catalog& catalog = testbed.catalog;
  const Setup& setup = testbed.scheduler.setup();
  Scenario scenario{"", "", setup.config, setup.pluginFiles, {}};
  addInitialObjects(catalog, execution.start().api, scenario.steps);
  if (manual) scenario.steps.emplace_back(Pace{true});
  for (const auto& [before, input, journal] : execution.moves) {
    if (!input.step) {
      scenario.steps.emplace_back(submittable(
          Change::between(catalog.find(input.write.before), catalog.find(input.write.after))));
    } else if (manual && input.step->action < Action::Tick) {
      scenario.steps.emplace_back(Run{testbed.scheduler.nameOf(before, *input.step), true, {}});
    }
  }
  if (manual) scenario.steps.emplace_back(Pace{false});
  return scenario;
}

/// A scenario run as far as the first violation of one kind.
class Reproduction {
 public:
  Reproduction(const Setup& setup, const Scenario& scenario, const Diagnosis& wanted)
      : testbed_(setup) {
    std::vector<std::pair<Branch, Violation>> sightings;
    RunnerOptions options;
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
          found_ = diagnose(testbed_, execution_, violation) == wanted;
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

  /// Ends the scenario at the violation, with a step that says what should have happened.
  Finding conclude(Scenario scenario, const Diagnosis& diagnosis) {
    scenario.steps.resize(steps_);
    if (std::ranges::count_if(scenario.steps, [](const ScenarioStep& step) {
          return std::holds_alternative<Pace>(step);
        }) == 1) {
      scenario.steps.emplace_back(Pace{false});
    }
    const std::size_t last = scenario.steps.size();
    scenario.steps.emplace_back(Holds{info(diagnosis.property).name, {}});
    const std::vector<Expectation> candidates = expectations();
    const auto right = std::ranges::find_if(candidates, [&](const Expectation& one) {
      return holdsAfterRestart(testbed_, execution_.end.api, one);
    });
    if (right != candidates.end()) scenario.steps[last] = *right;

    const ReplayResult result = replay(testbed_.scheduler.setup(), scenario);
    if (result.outcome != Outcome::Fail && result.outcome != Outcome::Unsupported) {
      scenario.steps[last] = Holds{info(diagnosis.property).name, {}};
    }
    Finding finding{diagnosis,
                    summarize(testbed_.catalog, violation_),
                    std::move(scenario),
                    tell(testbed_, execution_),
                    true,
                    false,
                    ""};
    finding.race = !finding.scenario.isPlain() || !result.certain;
    return finding;
  }

  /// Whether every interleaving fails the expectation, and every one after a restart meets it.
  bool isBeyondDoubt(const Scenario& scenario) {
    const RunnerOptions racing{true, racingStates};
    return replay(testbed_.scheduler.setup(), scenario, racing).certain &&
           holdsAfterRestart(testbed_, execution_.end.api,
                             std::get<Expectation>(scenario.steps.back()), racing);
  }

 private:
  /// What could be seen from outside if the parked pod were tried again.
  std::vector<Expectation> expectations() const {
    const Catalog& catalog = testbed_.catalog;
    std::vector<Expectation> all;
    if (violation_.property == Property::NoLostWakeup) {
      all.push_back({catalog[violation_.pod].name, Expectation::Is::Bound, {}, {}});
    } else if (violation_.property == Property::NoLostPreemption) {
      for (const Object* other : catalog.objects(execution_.end.api)) {
        if (!other->node.empty() && !other->terminating) {
          all.push_back({other->name, Expectation::Is::Terminating, {}, {}});
        }
      }
    }
    return all;
  }

  Testbed testbed_;
  Execution execution_;
  Violation violation_;
  std::size_t steps_ = 0;
  bool found_ = false;
};

bool isPortable(const Scenario& scenario) {
  std::set<Symbol> namespaces{Symbol(), "default"};
  const auto fine = [&](const ScenarioStep& step) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) return true;
    if (change->target.kind == Kind::Namespace && change->verb == Change::Verb::Create) {
      namespaces.insert(change->target.name);
    }
    return namespaces.contains(change->target.space) && isPortable(*change);
  };
  return scenario.plugins.empty() && !scenario.config.hasExtenders &&
         std::ranges::all_of(scenario.steps, fine);
}

/// Shrinking drops the creation of a namespace, since the reference can do without it.
void createNamespaces(Scenario& scenario) {
  Catalog catalog;
  for (const Object* space : catalog.objects(impliedObjects(scenario, catalog))) {
    if (space->name.name == "default") continue;
    scenario.steps.insert(scenario.steps.begin(), Change::create(blankObject(space->name)));
  }
}

}  // namespace

bool reproduces(const Setup& setup, const Scenario& scenario, const Diagnosis& diagnosis) {
  return Reproduction(setup, scenario, diagnosis).found();
}

Finding makeFinding(const Testbed& testbed, const Execution& execution, const Diagnosis& diagnosis,
                    const search::Limits& limits) {
  const Setup& given = testbed.scheduler.setup();
  Scenario scenario = transcribe(testbed, execution, !execution.start().timed);
  // The search ran without what is not modelled, so the scenario says that it is off.
  const Setup configured(given.release, withoutPlugins(given.config, unmodelledIn(given, scenario)),
                         given.pluginFiles);
  const Setup unconfigured(given.release, {}, given.pluginFiles);
  const auto setupFor = [&](const Scenario& one) -> const Setup& {
    return one.config.body.isNull() ? unconfigured : configured;
  };
  bool race = true;
  const auto keeps = [&](const Scenario& candidate) {
    Reproduction reproduction(setupFor(candidate), candidate, diagnosis);
    if (!reproduction.found()) return false;
    const bool races = reproduction.conclude(candidate, diagnosis).race;
    if (races && !race) return false;
    race = races;
    return true;
  };
  scenario.config = configured.config;
  if (!keeps(scenario)) {
    // Its open choices can be too many to follow, unless it names the ones that it takes.
    scenario.steps = transcribe(testbed, execution, true).steps;
    if (!keeps(scenario)) throw std::logic_error("a counterexample does not replay");
  }
  scenario = shrink(std::move(scenario), [&](const Scenario& candidate) {
    const bool needsConfig = candidate.config.body.isNull() && !configured.config.body.isNull() &&
                             !unmodelledIn(unconfigured, candidate).empty();
    return !limits.isLate() && !needsConfig && keeps(candidate);
  });
  createNamespaces(scenario);

  Reproduction reproduction(setupFor(scenario), scenario, diagnosis);
  if (!reproduction.found()) throw std::logic_error("a shrunk counterexample does not replay");
  Finding finding = reproduction.conclude(scenario, diagnosis);
  finding.scenario.description = finding.summary;
  finding.confirmable =
      !finding.race && isPortable(finding.scenario) && reproduction.isBeyondDoubt(finding.scenario);
  return finding;
}

}  // namespace schedcheck
