#include "conformance/reference/reference_target.hpp"

#include <algorithm>
#include <map>

#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/queue_target.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck::conformance {
namespace {

/// The whole reference scheduler, for the cluster and framework levels.
class ReferenceScheduler {
 public:
  ReferenceScheduler(Testbed& testbed, const Scenario& header, ObjectSetId objects,
                     const Chooser& choose)
      : testbed_(testbed), header_(header), choose_(choose), runner_(testbed, objects, {}) {}

  ObjectSetId objects() const { return runner_.branches().front().state.api; }

  Observation take(const ScenarioStep& step) {
    taken_.steps.push_back(step);
    const auto names = unmodelledIn(testbed_.scheduler.setup(), taken_);
    if (!names.empty())
      throw TargetError("it needs what is not modelled: " + join(names), Outcome::Unsupported);
    if (const std::string obstacle = runner_.take(step); !obstacle.empty())
      throw TargetError(obstacle, outcomeAt(obstacle));
    if (std::holds_alternative<PropertyAssertion>(step) && !runner_.hasQueuedPod())
      throw TargetError("no pod has been queued");
    return observe();
  }

  /// Commits to one branch, and reports its state and what has happened since the last report.
  Observation observe() {
    const Branch branch = runner_.branches().at(choose_ ? choose_(runner_) : 0);
    runner_.keep({branch});
    const Trace trace = runner_.traceOf(branch);
    const RevisionStore& revisions = testbed_.revisions;
    std::map<ObjectKey, int> attempts;
    calls_.clear();
    for (const TraceStep& move : std::span(trace.steps).subspan(reportedSteps_)) {
      if (move.stepLog.attempt != nullptr)
        ++attempts[revisions[move.stepLog.attempt->key.pod].name];
      addCalls(move.stepLog);
    }
    reportedSteps_ = trace.steps.size();

    Value pods = Value::map({});
    for (const RevisionId id : revisions.contents(branch.state.api)) {
      const Revision& pod = revisions[id];
      if (!pod.is(Kind::Pod)) continue;
      const QueuedPodInfo* entry = findEntry(revisions, branch.state.queue, id);
      const Value rejectors =
          entry == nullptr
              ? Value::list({})
              : strings(testbed_.scheduler.framework().profileOf(id).namesOf(entry->rejectors));
      pods = pods.with({pod.name.text()}, reportOf(pod)
                                              .with({"attempts"}, Value::count(attempts[pod.name]))
                                              .with({"rejectors"}, rejectors));
    }
    Value violated = Value::list({});
    for (const PropertyInfo& row : properties()) {
      if ((branch.violated & only(row.property)) != 0) violated = violated.appended(row.name);
    }
    return Value::map({{"pods", pods},
                       {"calls", Value::list(calls_)},
                       {"queue", dumpOf(revisions, branch.state.queue)},
                       {"violated", violated}});
  }

 private:
  void addCall(RevisionId pod, PluginId plugin, const char* at, Symbol node) {
    const std::string& name = testbed_.scheduler.framework().profileOf(pod).nameOf(plugin);
    if (!isScripted(header_, name)) return;
    calls_.push_back(Value::record({{"plugin", name},
                                    {"at", at},
                                    {"pod", testbed_.revisions[pod].name.text()},
                                    {"node", node.empty() ? Value() : Value(node)}}));
  }

  void addCalls(std::span<const Call> calls) {
    for (const Call& call : calls) {
      addCall(testbed_.revisions.firstRevision(call.pod), call.plugin,
              call.point == ExtensionPoint::Extension ? "extension" : nameOf(call.point),
              call.node);
    }
  }

  void addCalls(const StepLog& stepLog) {
    if (stepLog.attempt != nullptr) addCalls(stepLog.attempt->calls);
    if (stepLog.dryRun != nullptr) addCalls(stepLog.dryRun->calls);
    for (const HintCall& hint : stepLog.hints) {
      for (PluginId id = 0; id < noPlugin && testbed_.scheduler.setup().eventRules.asksHints;
           ++id) {
        if ((hint.answers.asked & only(id)) != 0) addCall(hint.pod, id, "hint", {});
      }
    }
    addCalls({stepLog.calls.data(), stepLog.calls.size()});
  }

  Testbed& testbed_;
  const Scenario& header_;
  const Chooser& choose_;
  ScenarioRunner runner_;
  Scenario taken_;
  /// How many steps of the trace earlier observations have covered.
  std::size_t reportedSteps_ = 0;
  std::vector<Value> calls_;
};

class ReferenceTarget : public Target {
 public:
  ReferenceTarget(const Release& release, std::vector<Document> plugins, Chooser choose)
      : release_(release),
        plugins_(std::move(plugins)),
        choose_(std::move(choose)),
        targetInfo_{"schedcheck's reference, release " + release.name(),
                    {Level::Cluster, Level::Framework, Level::Queue},
                    capabilitiesOf(release, Visibility::Reference),
                    SchedulerConfig().maxBackoffSeconds + 1,
                    podMaxInUnschedulablePodsSeconds(release) + unschedulableFlushPeriod} {}

  const TargetInfo& targetInfo() const override { return targetInfo_; }

  void start(const Scenario& header) override {
    queue_.reset();
    scheduler_.reset();
    testbed_.reset();
    header_ = header;
    if (header.level == Level::Queue) {
      setup_.emplace(release_, queueConfigOf(header), pluginFilesOf(header));
      queue_.emplace(testbed_.emplace(*setup_));
    } else {
      setup_.emplace(release_, header.config, combinePlugins(plugins_, pluginFilesOf(header)));
      scheduler_.emplace(testbed_.emplace(*setup_), header_, ObjectSetId::Empty, choose_);
    }
  }

  Observation take(const ScenarioStep& step) override {
    if (queue_) return queue_->take(step);
    if (std::holds_alternative<Operation>(step))
      throw TargetError("only the queue level has this request");
    return withStateLimit([&] { return scheduler_->take(step); });
  }

  Observation restart() override {
    return withStateLimit([&] {
      const ObjectSetId objects = scheduler_->objects();
      return scheduler_.emplace(*testbed_, header_, objects, choose_).observe();
    });
  }

 private:
  /// Runs an action on the scheduler, and turns TooManyStates into a TargetError.
  template <class Act>
  Observation withStateLimit(const Act& act) {
    if (!scheduler_) throw TargetError("no case of the cluster or the framework level has started");
    try {
      return act();
    } catch (const TooManyStates&) {
      scheduler_.reset();
      throw TargetError("it has too many nondeterministic choices to try");
    }
  }

  Release release_;
  std::vector<Document> plugins_;
  Chooser choose_;
  TargetInfo targetInfo_;
  Scenario header_;
  std::optional<SchedulerSetup> setup_;
  std::optional<Testbed> testbed_;
  std::optional<ReferenceScheduler> scheduler_;
  std::optional<ReferenceQueue> queue_;
};

}  // namespace

std::unique_ptr<Target> referenceTarget(const Release& release, std::vector<Document> plugins,
                                        Chooser choose) {
  return std::make_unique<ReferenceTarget>(release, std::move(plugins), std::move(choose));
}

}  // namespace schedcheck::conformance
