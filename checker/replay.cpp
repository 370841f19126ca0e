#include "checker/replay.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "reference/api_server.hpp"

namespace schedcheck {
namespace {

/// Follows the objects through the steps, with no scheduler.
class Validator {
 public:
  explicit Validator(const Scenario& scenario) {
    Catalog catalog;
    for (const Object* object : catalog.objects(impliedObjects(scenario, catalog))) {
      objects_[object->name] = *object;
    }
  }

  void operator()(const Change& change) {
    // Whether a pod outlives `terminate` is up to the scheduler.
    if (change.verb == Change::Verb::Create && terminated_.erase(change.target) > 0) {
      objects_.erase(change.target);
    }
    const auto at = objects_.find(change.target);
    const ChangeResult result = applyChange(change, at == objects_.end() ? nullptr : &at->second);
    if (!result.refusal.empty())
      throw InputError(change.place, change.text() + ": " + result.refusal);
    if (result.after) {
      objects_[change.target] = *result.after;
      created_.insert(change.target);
    } else if (change.verb == Change::Verb::Terminate) {
      terminated_.insert(change.target);
    } else {
      objects_.erase(change.target);
    }
  }

  void operator()(const Expectation& expectation) const {
    if (objects_.contains(expectation.pod)) return;
    throw InputError(expectation.place, "expect " + expectation.pod.text() +
                                            ": there is no such object at this point");
  }

  void operator()(const Holds& holds) const {
    try {
      findProperty(holds.property);
    } catch (const InputError& error) {
      throw InputError(holds.place, error.what());
    }
  }

  void operator()(const Run& run) const {
    std::vector<std::string> known(actionNames.begin(), actionNames.begin() + number(Action::Tick));
    std::erase(known, actionNames.at(number(Action::AwaitEviction)));
    if (std::ranges::count(known, run.step.action) == 0) {
      throw InputError(run.place, unknown("step", run.step.action, known));
    }
  }

  void operator()(const Hold& hold) {
    const bool isOn =
        std::erase_if(holds_, [&](const Hold& one) { return one.isSameAs(hold); }) > 0;
    if (isOn == (hold.verb == Hold::Verb::Begin)) {
      throw InputError(hold.place, hold.pod.text() + (isOn ? " is held already" : " is not held") +
                                       " at " + hold.point());
    }
    if (!isOn) holds_.push_back(hold);
  }

  /// A queue has to cope with a pod that has gone, so any pod that ever was will do.
  void operator()(const TypedStep& step) const {
    if (!step.pod || created_.contains(*step.pod)) return;
    throw InputError(step.place, "no step so far has created " + step.pod->text());
  }

  void operator()(const Pace& /*pace*/) const {}
  void operator()(const Wait& /*wait*/) const {}

 private:
  std::map<Name, Object> objects_;
  std::set<Name> created_;
  std::set<Name> terminated_;
  std::vector<Hold> holds_;
};

std::string unmet(const Catalog& catalog, ViewId api, const Expectation& expectation) {
  const Revision* pod = catalog.find(catalog.lookUp(api, expectation.pod));
  return unmet(expectation, pod == nullptr ? std::nullopt : std::optional(stateOf(*pod)));
}

class Replayer {
 public:
  Replayer(const Setup& setup, const Scenario& scenario, const RunnerOptions& options)
      : testbed_(setup),
        options_(options),
        runner_(testbed_, impliedObjects(scenario, testbed_.catalog), options) {}

  ReplayResult run(const Scenario& scenario) {
    bool expects = false;
    std::string doubt;
    for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
      const ScenarioStep& step = scenario.steps[i];
      const std::string where = "step " + std::to_string(i + 1) + ": ";
      if (const std::string obstacle = runner_.take(step); !obstacle.empty()) {
        Outcome outcome =
            std::holds_alternative<Change>(step) ? Outcome::Fail : Outcome::Inconclusive;
        if (obstacle.ends_with(noResize)) outcome = Outcome::Unsupported;
        return result(outcome, where + obstacle, runner_.branches()[0]);
      }
      expects = expects || std::holds_alternative<Expectation>(step) ||
                std::holds_alternative<Holds>(step);
      if (doubt.empty()) doubt = vacuityOf(step);
      const auto fails = [&](const Branch& branch) { return !failureOf(step, branch).empty(); };
      const auto failing = std::ranges::find_if(runner_.branches(), fails);
      if (failing == runner_.branches().end()) continue;

      ReplayResult failure = result(Outcome::Fail, where + failureOf(step, *failing), *failing);
      failure.certain = !runner_.isPartial() && std::ranges::all_of(runner_.branches(), fails);
      const auto* expectation = std::get_if<Expectation>(&step);
      failure.lostWakeup = expectation != nullptr && expectation->is == Expectation::Is::Bound &&
                           holdsAfterRestart(testbed_, failing->state.api, *expectation, options_);
      return failure;
    }
    if (!expects) doubt = "the scenario expects nothing";
    if (runner_.isPartial()) doubt = tooManyVictimOrders;
    return result(doubt.empty() ? Outcome::Pass : Outcome::Inconclusive, doubt,
                  runner_.branches()[0]);
  }

 private:
  /// A correct scheduler may never come to a property's witness in a scenario where a faulty one
  /// does, so all that is asked is that the queue had a pod to deal with.
  std::string vacuityOf(const ScenarioStep& step) const {
    const auto* holds = std::get_if<Holds>(&step);
    if (holds == nullptr || (runner_.exercised() & only(Property::GaugesMatch)) != 0) return "";
    return holds->property + " holds only because no pod has been queued";
  }
  std::string failureOf(const ScenarioStep& step, const Branch& branch) const {
    if (const auto* expectation = std::get_if<Expectation>(&step))
      return unmet(testbed_.catalog, branch.state.api, *expectation);
    const auto* holds = std::get_if<Holds>(&step);
    if (holds == nullptr || (branch.violated & only(findProperty(holds->property))) == 0) return "";
    return holds->property + " is violated";
  }

  ReplayResult result(Outcome outcome, std::string reason, const Branch& branch) const {
    const Execution execution = runner_.executionOf(branch);
    search::Statistics statistics = runner_.statistics();
    statistics.depth = execution.moves.size();
    return {"", outcome, std::move(reason), false, false, tell(testbed_, execution), statistics};
  }

  Testbed testbed_;
  RunnerOptions options_;
  Runner runner_;
};

}  // namespace

void validate(const Scenario& scenario) {
  Validator validator(scenario);
  for (const ScenarioStep& step : scenario.steps) std::visit(validator, step);
}

std::vector<std::string> unmodelledIn(const Setup& setup, const Scenario& scenario) {
  std::set<std::string> names;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create) continue;
    const Object pod = applyChange(setup.release, *change, nullptr).after.value_or(Object());
    if (const Profile* profile = pod.isPending() ? setup.profileOf(pod) : nullptr) {
      std::ranges::copy(unmodelledFor(*profile, pod), std::inserter(names, names.end()));
    }
  }
  return {names.begin(), names.end()};
}

Expectation stateOf(const Object& pod) {
  using Is = Expectation::Is;
  Expectation actual{pod.name, pod.node.empty() ? Is::Pending : Is::Bound, {}, {}};
  if (pod.terminating) actual.is = Is::Terminating;
  if (!pod.node.empty()) actual.on.push_back(pod.node);
  return actual;
}

std::string unmet(const Expectation& expectation, const std::optional<Expectation>& actual) {
  const bool placedWell =
      actual &&
      (expectation.on.empty() ||
       (!actual->on.empty() && std::ranges::count(expectation.on, actual->on.front()) > 0));
  if (placedWell && actual->is == expectation.is) return "";
  return "expected that " + expectation.text() + ", but " +
         (actual ? actual->text() : expectation.pod.text() + " is gone");
}

bool holdsAfterRestart(Testbed& testbed, ViewId api, const Expectation& expectation,
                       const RunnerOptions& options) {
  try {
    const Runner runner(testbed, api, {options.racing, options.stateLimit});
    return !runner.isPartial() && std::ranges::all_of(runner.branches(), [&](const Branch& branch) {
      return unmet(testbed.catalog, branch.state.api, expectation).empty();
    });
  } catch (const TooManyStates&) {
    return false;
  }
}

ReplayResult replay(const Setup& setup, const Scenario& scenario, const RunnerOptions& options) {
  ReplayResult result;
  result.outcome = Outcome::Unsupported;
  if (const auto names = unmodelledIn(setup, scenario); !names.empty()) {
    result.reason = "it needs what is not modelled: " + join(names);
  }
  try {
    if (result.reason.empty()) result = Replayer(setup, scenario, options).run(scenario);
  } catch (const TooManyStates&) {
    result.outcome = Outcome::Inconclusive;
    result.reason = "its open choices are too many to try; the limit is " +
                    std::to_string(options.stateLimit) + " states";
  }
  result.name = scenario.name;
  result.release = setup.release.name();
  return result;
}

std::vector<Document> combinePlugins(const std::vector<Document>& given,
                                     const std::vector<Document>& embedded) {
  std::vector<Document> all = given;
  std::ranges::copy_if(embedded, std::back_inserter(all), [&](const Document& file) {
    return std::ranges::none_of(
        given, [&](const Document& other) { return other.textOr("name") == file.textOr("name"); });
  });
  return all;
}

}  // namespace schedcheck
