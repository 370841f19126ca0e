// Validates a scenario before it runs: each step must be one that some scheduler could carry out.
#include <algorithm>
#include <map>
#include <set>

#include "checker/replay/replay.hpp"

namespace schedcheck {
namespace {

/// Tracks which objects exist from step to step, without running a scheduler.
class Validator {
 public:
  explicit Validator(const Scenario& scenario) {
    RevisionStore revisions;
    for (const Object* object : revisions.objects(impliedObjects(scenario, revisions))) {
      objects_[object->name] = *object;
    }
  }

  void operator()(const Change& change) {
    // Whether a pod still exists after `terminate` depends on whether the scheduler has bound it,
    // so both using it and creating it again are allowed.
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
    std::vector<std::string> known(stepNames.begin(), stepNames.begin() + toIndex(StepKind::Tick));
    std::erase(known, stepNames.at(toIndex(StepKind::AwaitEviction)));
    if (std::ranges::count(known, run.step.action) == 0) {
      throw InputError(run.place, unknownNameMessage("step", run.step.action, known));
    }
  }

  void operator()(const Breakpoint& breakpoint) {
    const bool isOn = std::erase_if(breakpoints_, [&](const Breakpoint& one) {
                        return one.isSameAs(breakpoint);
                      }) > 0;
    if (isOn == (breakpoint.verb == Breakpoint::Verb::Begin)) {
      throw InputError(breakpoint.place, breakpoint.pod.text() +
                                             (isOn ? " is held already" : " is not held") + " at " +
                                             breakpoint.point());
    }
    if (!isOn) breakpoints_.push_back(breakpoint);
  }

  /// A queue has to cope with a pod that has been deleted, so the step may name any pod that was
  /// ever created.
  void operator()(const TypedStep& step) const {
    if (!step.pod || created_.contains(*step.pod)) return;
    throw InputError(step.place, "no step so far has created " + step.pod->text());
  }

  void operator()(const StateAssertion& assertion) const {
    (*this)(static_cast<const TypedStep&>(assertion));
    for (const std::vector<ObjectKey>& pods : assertion.alternatives) {
      for (const ObjectKey& pod : pods) (*this)(Expectation{pod, {}, {}, assertion.place});
    }
  }

  void operator()(const SteppingMode& /*mode*/) const {}
  void operator()(const Wait& /*wait*/) const {}

 private:
  std::map<ObjectKey, Object> objects_;
  std::set<ObjectKey> created_;
  std::set<ObjectKey> terminated_;
  std::vector<Breakpoint> breakpoints_;
};

}  // namespace

void validate(const Scenario& scenario) {
  Validator validator(scenario);
  for (const ScenarioStep& step : scenario.steps) std::visit(validator, step);
}

}  // namespace schedcheck
