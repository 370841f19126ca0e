#include "cli/report/timeline.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "checker/findings/reproduce.hpp"
#include "checker/replay/replay.hpp"
#include "checker/trace/failing_step.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {
namespace {

/// The row of the timeline in which a step is drawn. LANES in page.js has the order of the rows.
const char* laneOf(const TraceStep& taken) {
  if (!taken.input.step) return "Cluster";
  const Step step = *taken.input.step;
  if (step.kind == StepKind::Inform) return "Informers";
  if (step.kind == StepKind::Handle) return "Event handlers";
  if (isPreemptionStep(step.kind)) return "Preemption";
  if (step.kind == StepKind::Control) return "Controllers";
  if (step.kind >= StepKind::BackoffFlush) return "Timers";
  const bool binds = isCycleStep(step.kind) && taken.before.cycles[step.actor].binding;
  return binds ? "Binding cycle" : "Scheduling cycle";
}

/// The entries of a map as a list of "key=value".
Value pairsOf(const Value& map) {
  return listOf(map.keys(), [&](Symbol key) { return key.text() + "=" + map[key].text(); });
}

/// The row of the "Queues" panel that shows the pod.
const char* queueRowOf(const QueuedPodInfo& entry) {
  if (entry.gatingPlugin != 0) return "gated";
  if (entry.where == SubQueue::Active) return "activeQ";
  return entry.where == SubQueue::Unschedulable ? "unschedulablePods" : "backoffQ";
}

/// Describes one state of the scheduler and its cluster, for the three panels below the timeline.
class StatePanels {
 public:
  StatePanels(const Testbed& testbed, const State& state)
      : revisions_(testbed.revisions), framework_(testbed.scheduler.framework()), state_(state) {}

  Value queues() const {
    std::map<std::string, std::vector<Value>> pods;
    const auto add = [&](const char* queue, RevisionId pod, PluginSet plugins) {
      pods[queue].push_back(
          Value::map({{"name", revisions_[pod].name.text()},
                      {"rejectors", strings(framework_.profileOf(pod).namesOf(plugins))}}));
    };
    for (const QueuedPodInfo& entry : state_.queue.entries)
      add(queueRowOf(entry), entry.pod, entry.rejectors | entry.gatingPlugin);
    for (const Cycle& cycle : state_.cycles)
      add(cycle.binding ? "binding" : "in flight", cycle.pod, cycle.rejectors);
    return listOf(
        std::array{"activeQ", "backoffQ", "unschedulablePods", "gated", "in flight", "binding"},
        [&](const char* queue) {
          return Value::map({{"name", queue}, {"pods", Value::list(pods[queue])}});
        });
  }

  Value nodes() const {
    std::vector<Value> all;
    for (const RevisionId id : revisions_.contents(state_.api)) {
      const Revision& node = revisions_[id];
      if (!node.is(Kind::Node)) continue;
      all.push_back(Value::map({{"name", node.name.name},
                                {"labels", pairsOf(node.labels())},
                                {"taints", listOf(node.spec()["taints"].items(), taintText)},
                                {"allocatable", pairsOf(node.status()["allocatable"])},
                                {"cordoned", node.spec()["unschedulable"].truth()},
                                {"stale", revisions_.lookUp(state_.cache, node.objectId) != id},
                                {"pods", podsOn(node.name.name)}}));
    }
    return Value::list(std::move(all));
  }

  /// For each pending pod, what each plugin answers on each node. The plugins run on the API
  /// server's objects, not on the scheduler's cache, so this shows where the pod really fits.
  Value filterResults() const {
    std::vector<Value> all;
    const std::vector<const Object*> objects = revisions_.objects(state_.api);
    const Snapshot cluster(objects);
    for (const Object* pod : objects) {
      const Profile* profile = pod->isPending() ? framework_.setup().profileOf(*pod) : nullptr;
      if (profile == nullptr) continue;
      const NodeVerdicts results(*profile, *pod, cluster);
      const auto cell = [](const Status& status) {
        return Value::map(
            {{"code", nameOf(status.code)}, {"rule", passes(status) ? "" : status.rule}});
      };
      const auto column = [&](const Value& node) {
        return Value::map({{"name", nameOf(node)}, {"cells", listOf(results.on(node), cell)}});
      };
      all.push_back(Value::map(
          {{"pod", pod->name.text()},
           {"plugins", listOf(results.plugins(), [&](PluginId id) { return profile->nameOf(id); })},
           {"nodes", listOf(cluster.all(Kind::Node).items(), column)}}));
    }
    return Value::list(std::move(all));
  }

 private:
  /// The pods that are on the node or nominated to it according to the API server, followed by
  /// those that only the scheduler's cache has there.
  Value podsOn(Symbol node) const {
    std::vector<Value> pods;
    const auto add = [&](const Revision& pod, const char* podState) {
      pods.push_back(Value::map({{"name", pod.name.text()}, {"state", podState}}));
    };
    for (const RevisionId id : revisions_.contents(state_.api)) {
      const Revision& pod = revisions_[id];
      if (pod.node == node && !pod.finished) add(pod, pod.terminating ? "terminating" : "bound");
      if (pod.isPending() && pod.nominatedNode == node) add(pod, "nominated");
    }
    for (const RevisionId id : revisions_.contents(state_.cache)) {
      const Revision& pod = revisions_[id];
      const Revision* stored = revisions_.find(revisions_.lookUp(state_.api, pod.objectId));
      if (pod.node != node || (stored != nullptr && stored->node == node)) continue;
      add(pod,
          std::ranges::count(state_.assumed, pod.objectId) > 0 ? "assumed" : "gone, but cached");
    }
    return Value::list(std::move(pods));
  }

  const RevisionStore& revisions_;
  const Framework& framework_;
  const State& state_;
};

Value hintsOf(const Testbed& testbed, const StepLog& stepLog) {
  std::vector<Value> rows;
  for (const HintCall& call : stepLog.hints) {
    const Profile& profile = testbed.scheduler.framework().profileOf(call.pod);
    for (const auto& [plugin, answer] : hintAnswersOf(profile, call)) {
      rows.push_back(Value::map({{"event", call.event.event.text()},
                                 {"pod", testbed.revisions[call.pod].name.text()},
                                 {"plugin", plugin},
                                 {"answer", answer}}));
    }
  }
  return Value::list(std::move(rows));
}

Value timelineOf(const Testbed& testbed, const Trace& trace, const FailingStep& failing) {
  std::vector<Value> frames;
  const std::vector<std::size_t> lines = lineNumbersOf(trace);
  for (std::size_t i = 0, part = 0; i < trace.steps.size(); ++i) {
    // A step that has no line of its own in the terminal is numbered as a part of that line: "6.2".
    part = lines[i] == (i == 0 ? 0 : lines[i - 1]) ? part + 1 : 0;
    const std::string number =
        std::to_string(lines[i]) + (part > 0 ? "." + std::to_string(part) : "");
    const TraceLine line = describeTrace(testbed, trace, i);
    const StatePanels panels(testbed, trace.after(i));
    frames.push_back(Value::map({{"number", number},
                                 {"lane", laneOf(trace.steps[i])},
                                 {"step", line.step},
                                 {"effects", strings(line.effects)},
                                 {"hints", hintsOf(testbed, trace.steps[i].stepLog)},
                                 {"queues", panels.queues()},
                                 {"nodes", panels.nodes()},
                                 {"verdicts", panels.filterResults()}}));
  }
  if (frames.empty()) return {};
  return Value::record({{"failingStep", Value::count(failing.index)},
                        {"failure", failing.text},
                        {"loop", trace.loop ? Value::count(*trace.loop) : Value()},
                        {"frames", Value::list(std::move(frames))}});
}

/// The timeline of a reproduced violation, with the pod, node and plugin that the page highlights.
/// If no single step is at fault, the last step is marked as failing, and `summary` explains it.
Value timelineOf(const Reproduction& run, const std::string& summary) {
  const Violation& violation = run.violation();
  const Revision* pod = run.testbed().revisions.find(violation.pod);
  const FailingStep failing =
      findFailingStep(run.testbed(), run.trace(), violation, run.violationId())
          .value_or(FailingStep{run.trace().steps.size() - 1, summary});
  Value timeline = timelineOf(run.testbed(), run.trace(), failing);
  if (timeline.isNull()) return timeline;
  return merged(timeline, Value::map({{"pod", pod == nullptr ? "" : pod->name.text()},
                                      {"node", violation.node},
                                      {"plugin", run.violationId().plugin}}));
}

}  // namespace

Value timelineOf(const Finding& finding) {
  if (!finding.tracedOn) return {};
  try {
    const SchedulerSetup setup(*finding.tracedOn, finding.scenario.config,
                               finding.scenario.plugins);
    const Reproduction run(setup, finding.scenario, finding.violationId);
    return run.found() ? timelineOf(run, finding.summary) : Value();
  } catch (const RemoteLost&) {
    return {};
  }
}

Value timelineOf(const Release& release, const Scenario& scenario) {
  const SchedulerSetup setup(release, scenario.config, scenario.plugins);
  Value timeline;
  std::optional<ViolationId> violationId;
  const ReplayResult result =
      replay(setup, scenario, {}, [&](const Testbed& testbed, const Trace& trace) {
        timeline = timelineOf(testbed, trace, {trace.steps.size() - 1, ""});
        Observations seen;
        testbed.monitor.checkState(trace.end, false, seen);
        for (const Violation& violation : seen.violations)
          violationId = classify(testbed, trace, violation);
      });
  if (timeline.isNull()) return timeline;
  if (result.outcome != Outcome::Fail) return timeline.with({"failingStep"}, {});
  // If the final state violates a property, as after a lost wake-up, reproducing that violation
  // locates the step at fault. Otherwise the last step is marked.
  if (violationId) {
    if (const Reproduction run(setup, scenario, *violationId); run.found())
      return timelineOf(run, result.reason);
  }
  return timeline.with({"failure"}, result.reason);
}

}  // namespace schedcheck
