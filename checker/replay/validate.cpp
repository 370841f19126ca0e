// Whether any scheduler could carry out a scenario's steps.
#include <algorithm>
#include <map>
#include <set>

#include "checker/replay/replay.hpp"

namespace schedcheck {
namespace {

/// Follows the objects through the steps, with no scheduler.
class Validator {
 public:
  explicit Validator(const Scenario& scenario) {
    RevisionStore revisions;
    for (const Object* object : revisions.objects(impliedObjects(scenario, revisions))) {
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
    if (!result.refusal.empty()) {
      // The message leaves out the body of the change, which may hold a secret.
      const std::string verb = toValue(change).keys().front().text();
      throw InputError(change.place, verb + " " + change.target.text() + ": " + result.refusal);
    }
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

  void operator()(const PropertyAssertion& holds) const {
    withLocation(holds.place, [&] { findProperty(holds.property); });
  }

  void operator()(const Run& run) const {
    std::vector<std::string> known(actionNames.begin(),
                                   actionNames.begin() + number(StepKind::Tick));
    std::erase(known, actionNames.at(number(StepKind::AwaitEviction)));
    if (std::ranges::count(known, run.step.action) == 0) {
      throw InputError(run.place, unknown("step", run.step.action, known));
    }
  }

  void operator()(const Breakpoint& hold) {
    const bool isOn =
        std::erase_if(holds_, [&](const Breakpoint& one) { return one.isSameAs(hold); }) > 0;
    if (isOn == (hold.verb == Breakpoint::Verb::Begin)) {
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

  void operator()(const SteppingMode& /*pace*/) const {}
  void operator()(const Wait& /*wait*/) const {}

 private:
  std::map<ObjectKey, Object> objects_;
  std::set<ObjectKey> created_;
  std::set<ObjectKey> terminated_;
  std::vector<Breakpoint> holds_;
};

}  // namespace

void validate(const Scenario& scenario) {
  Validator validator(scenario);
  for (const ScenarioStep& step : scenario.steps) std::visit(validator, step);
}

}  // namespace schedcheck
