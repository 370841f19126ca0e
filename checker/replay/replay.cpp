#include "checker/replay/replay.hpp"

#include <algorithm>
#include <set>

#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

std::string unmet(const RevisionStore& revisions, ObjectSetId api, const Expectation& expectation) {
  const Revision* pod = revisions.find(revisions.lookUp(api, expectation.pod));
  return unmet(expectation, pod == nullptr ? std::nullopt : std::optional(stateOf(*pod)));
}

/// Whether VolumeBinding, VolumeZone and VolumeRestrictions have nothing to decide about a volume
/// of a pod, because any node can use it beside any other pod.
bool isUnrestricted(const Value& volume, const Object& pod, const std::vector<Object>& objects) {
  if (!volume.has("persistentVolumeClaim")) {
    const auto mountsItToo = [&](const Object& other) {
      return other.name != pod.name &&
             std::ranges::any_of(other.spec()["volumes"].items(), [&](const Value& one) {
               return one["awsElasticBlockStore"]["volumeID"] ==
                      volume["awsElasticBlockStore"]["volumeID"];
             });
    };
    return volume.has("awsElasticBlockStore") && std::ranges::none_of(objects, mountsItToo);
  }
  const Symbol name = volume["persistentVolumeClaim"]["claimName"].symbol();
  const auto claim = std::ranges::find(
      objects, ObjectKey{Kind::PersistentVolumeClaim, pod.name.ns, name}, &Object::name);
  if (claim == objects.end()) return false;
  const auto bound = std::ranges::find(
      objects, ObjectKey{Kind::PersistentVolume, {}, claim->spec()["volumeName"].symbol()},
      &Object::name);
  const Value& metadata = claim->manifest["metadata"];
  return bound != objects.end() && bound->spec().has("csi") && !bound->spec().has("nodeAffinity") &&
         bound->labels().size() == 0 && !metadata.has("deletionTimestamp") &&
         metadata["annotations"].has("pv.kubernetes.io/bind-completed") &&
         claim->status()["phase"].text() != "Lost" &&
         std::ranges::count(claim->spec()["accessModes"].items(), Value("ReadWriteOncePod")) == 0;
}

class Replayer {
 public:
  Replayer(const SchedulerSetup& setup, const Scenario& scenario, const RunnerOptions& options,
           const TraceObserver& observer)
      : testbed_(setup),
        observer_(observer),
        options_(options),
        runner_(testbed_, impliedObjects(scenario, testbed_.revisions), options) {}

  ReplayResult run(const Scenario& scenario) {
    bool expects = false;
    std::string limitation;
    for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
      const ScenarioStep& step = scenario.steps[i];
      const std::string where = "step " + std::to_string(i + 1) + ": ";
      if (const std::string obstacle = runner_.take(step); !obstacle.empty()) {
        Outcome outcome = outcomeAt(obstacle);
        if (outcome != Outcome::Unsupported && std::holds_alternative<Change>(step))
          outcome = Outcome::Fail;
        return result(outcome, where + obstacle, runner_.branches()[0]);
      }
      expects = expects || std::holds_alternative<Expectation>(step) ||
                std::holds_alternative<PropertyAssertion>(step);
      if (limitation.empty()) limitation = vacuityOf(step);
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
    if (!expects) limitation = "the scenario expects nothing";
    if (runner_.isPartial()) limitation = tooManyVictimOrders;
    return result(limitation.empty() ? Outcome::Pass : Outcome::Inconclusive, limitation,
                  runner_.branches()[0]);
  }

 private:
  /// Why a `holds` step is vacuous, or an empty string. A correct scheduler may never exercise a
  /// property in a scenario where a faulty one violates it. So the only requirement is that some
  /// pod has been queued.
  std::string vacuityOf(const ScenarioStep& step) const {
    const auto* holds = std::get_if<PropertyAssertion>(&step);
    if (holds != nullptr && findProperty(holds->property) == Property::Invariant) {
      const bool isTested = (runner_.exercised() & only(Property::Invariant)) != 0;
      return isTested ? "" : "the premise of no invariant has arisen";
    }
    if (holds == nullptr || runner_.hasQueuedPod()) return "";
    return holds->property + " holds only because no pod has been queued";
  }

  /// Why the step's assertion fails on this branch, or an empty string.
  std::string failureOf(const ScenarioStep& step, const Branch& branch) const {
    if (const auto* expectation = std::get_if<Expectation>(&step))
      return unmet(testbed_.revisions, branch.state.api, *expectation);
    const auto* holds = std::get_if<PropertyAssertion>(&step);
    if (holds == nullptr || (branch.violated & only(findProperty(holds->property))) == 0) return "";
    if (findProperty(holds->property) == Property::Invariant) return branch.brokenInvariant.text();
    return holds->property + " is violated";
  }

  ReplayResult result(Outcome outcome, std::string reason, const Branch& branch) const {
    const Trace trace = runner_.traceOf(branch);
    if (observer_) observer_(testbed_, trace);
    search::Statistics statistics = runner_.statistics();
    statistics.depth = trace.steps.size();
    return {"",        outcome, std::move(reason), false, false, describeTrace(testbed_, trace),
            statistics};
  }

  Testbed testbed_;
  const TraceObserver& observer_;
  RunnerOptions options_;
  ScenarioRunner runner_;
};

}  // namespace

std::vector<std::string> unmodelledIn(const SchedulerSetup& setup, const Scenario& scenario) {
  std::set<std::string> names;
  std::vector<Object> objects;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) continue;
    // A pod stays in the list even if it is deleted, and another of its name takes its place.
    if (change->target.kind == Kind::Pod) {
      if (change->verb != Change::Verb::Create) continue;
      std::erase_if(objects, [&](const Object& one) { return one.name == change->target; });
    }
    if (change->target.kind == Kind::Node) continue;
    objects = changed(objects, *change, setup.release).value_or(objects);
    for (auto [name, needs] : unmodelledAmong(objects, setup)) {
      const Object& pod = *std::ranges::find(objects, name, &Object::name);
      // A scenario names every state of the volumes, so these plugins are known never to reject.
      if (std::ranges::all_of(pod.spec()["volumes"].items(), [&](const Value& volume) {
            return isUnrestricted(volume, pod, objects);
          })) {
        for (const char* plugin : {"VolumeBinding", "VolumeZone", "VolumeRestrictions"})
          std::erase(needs, plugin);
      }
      names.insert(needs.begin(), needs.end());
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
  const bool isOnExpectedNode =
      actual &&
      (expectation.on.empty() ||
       (!actual->on.empty() && std::ranges::count(expectation.on, actual->on.front()) > 0));
  if (isOnExpectedNode && actual->is == expectation.is) return "";
  return "expected that " + expectation.text() + ", but " +
         (actual ? actual->text() : expectation.pod.text() + " is gone");
}

bool holdsAfterRestart(Testbed& testbed, ObjectSetId api, const Expectation& expectation,
                       const RunnerOptions& options) {
  try {
    const ScenarioRunner runner(testbed, api, {options.racing, options.stateLimit});
    return !runner.isPartial() && std::ranges::all_of(runner.branches(), [&](const Branch& branch) {
      return unmet(testbed.revisions, branch.state.api, expectation).empty();
    });
  } catch (const TooManyStates&) {
    return false;
  }
}

ReplayResult replay(const SchedulerSetup& setup, const Scenario& scenario,
                    const RunnerOptions& options, const TraceObserver& observer) {
  ReplayResult result;
  result.outcome = Outcome::Unsupported;
  if (const auto names = unmodelledIn(setup, scenario); !names.empty()) {
    result.reason = "it needs what is not modelled: " + join(names);
  }
  try {
    if (result.reason.empty()) result = Replayer(setup, scenario, options, observer).run(scenario);
  } catch (const TooManyStates&) {
    result.outcome = Outcome::Inconclusive;
    result.reason = "its nondeterministic choices are too many to try; the limit is " +
                    std::to_string(options.stateLimit) + " states";
  }
  result.name = scenario.name;
  result.release = setup.release.name();
  return result;
}

}  // namespace schedcheck
