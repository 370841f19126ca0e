#include "cli/report/timeline.hpp"

#include <algorithm>

#include "checker/findings/reproduce.hpp"
#include "checker/replay/replay.hpp"
#include "checker/trace/failing_step.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {
namespace {

const char* laneOf(const TraceStep& move) {
  if (!move.input.step) return "Cluster";
  const Step step = *move.input.step;
  if (step.action == StepKind::Inform) return "Informers";
  if (step.action == StepKind::Handle) return "Event handlers";
  if (isEvictionAction(step.action)) return "Preemption";
  if (step.action >= StepKind::BackoffFlush) return "Timers";
  const bool binds = isCycleAction(step.action) && move.before.cycles[step.actor].binding;
  return binds ? "Binding cycle" : "Scheduling cycle";
}

Value pairsOf(const Value& map) {
  return listOf(map.keys(), [&](Symbol key) { return key.text() + "=" + map[key].text(); });
}

std::string taintText(const Value& taint) {
  return taint["key"].text() + (taint.has("value") ? "=" + taint["value"].text() : "") + ":" +
         taint["effect"].text();
}

/// What there is to see in one state.
class Picture {
 public:
  Picture(const Testbed& testbed, const State& state)
      : revisions_(testbed.revisions), framework_(testbed.scheduler.framework()), state_(state) {}

  Value queues() const {
    std::vector<std::pair<std::string, Value>> rows;
    for (const char* name :
         {"activeQ", "backoffQ", "unschedulable pool", "gated", "in flight", "binding"})
      rows.emplace_back(name, Value::list({}));
    const auto add = [&](const std::string& place, RevisionId pod, PluginSet rejectors) {
      Value& pods = std::ranges::find_if(rows, [&](const auto& row) {
                      return place.starts_with(row.first);
                    })->second;
      pods = pods.appended(
          Value::map({{"name", revisions_[pod].name.text()},
                      {"rejectors", strings(framework_.profileOf(pod).namesOf(rejectors))}}));
    };
    for (const QueuedPodInfo& entry : state_.queue.entries)
      add(placeOf(entry), entry.pod, entry.rejectors | entry.gate);
    for (const Cycle& cycle : state_.cycles)
      add(cycle.binding ? "binding" : "in flight", cycle.pod, cycle.rejectors);
    return listOf(rows, [](const auto& row) {
      return Value::map({{"name", row.first}, {"pods", row.second}});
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
                                {"stale", revisions_.lookUp(state_.cache, node.slot) != id},
                                {"pods", podsOn(node.name.name)}}));
    }
    return Value::list(std::move(all));
  }

  Value verdicts() const {
    std::vector<Value> all;
    const std::vector<const Object*> objects = revisions_.objects(state_.api);
    const Snapshot cluster(objects);
    for (const Object* pod : objects) {
      const Profile* profile = pod->isPending() ? framework_.setup().profileOf(*pod) : nullptr;
      if (profile == nullptr) continue;
      const NodeVerdicts panel(*profile, *pod, cluster);
      const auto cell = [](const Status& status) {
        return Value::map(
            {{"code", nameOf(status.code)}, {"rule", passes(status) ? "" : status.rule}});
      };
      const auto column = [&](const Value& node) {
        return Value::map({{"name", nameOf(node)}, {"cells", listOf(panel.on(node), cell)}});
      };
      all.push_back(Value::map(
          {{"pod", pod->name.text()},
           {"plugins", listOf(panel.plugins(), [&](PluginId id) { return profile->nameOf(id); })},
           {"nodes", listOf(cluster.all(Kind::Node).items(), column)}}));
    }
    return Value::list(std::move(all));
  }

 private:
  Value podsOn(Symbol node) const {
    std::vector<Value> pods;
    const auto add = [&](const Revision& pod, const char* standing) {
      pods.push_back(Value::map({{"name", pod.name.text()}, {"state", standing}}));
    };
    for (const RevisionId id : revisions_.contents(state_.api)) {
      const Revision& pod = revisions_[id];
      if (pod.node == node && !pod.finished) add(pod, pod.terminating ? "terminating" : "bound");
      if (pod.isPending() && pod.nominatedNode == node) add(pod, "nominated");
    }
    for (const RevisionId id : revisions_.contents(state_.cache)) {
      const Revision& pod = revisions_[id];
      const Revision* stored = revisions_.find(revisions_.lookUp(state_.api, pod.slot));
      if (pod.node != node || (stored != nullptr && stored->node == node)) continue;
      add(pod, std::ranges::count(state_.assumed, pod.slot) > 0 ? "assumed" : "gone, but cached");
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
    for (const auto& [plugin, answer] : answersOf(profile, call)) {
      rows.push_back(Value::map({{"event", call.occurrence.event.text()},
                                 {"pod", testbed.revisions[call.pod].name.text()},
                                 {"plugin", plugin},
                                 {"answer", answer}}));
    }
  }
  return Value::list(std::move(rows));
}

Value timelineOf(const Testbed& testbed, const Trace& execution, const FailingStep& culprit) {
  std::vector<Value> frames;
  for (std::size_t i = 0; i < execution.moves.size(); ++i) {
    const TraceLine line = tell(testbed, execution, i);
    const Picture picture(testbed, execution.after(i));
    frames.push_back(Value::map({{"lane", laneOf(execution.moves[i])},
                                 {"step", line.step},
                                 {"effects", strings(line.effects)},
                                 {"hints", hintsOf(testbed, execution.moves[i].stepLog)},
                                 {"queues", picture.queues()},
                                 {"nodes", picture.nodes()},
                                 {"verdicts", picture.verdicts()}}));
  }
  if (frames.empty()) return {};
  return Value::record({{"culprit", Value::count(culprit.move)},
                        {"failure", culprit.text},
                        {"loop", execution.loop ? Value::count(*execution.loop) : Value()},
                        {"frames", Value::list(std::move(frames))}});
}

Value timelineOf(const Reproduction& run, const std::string& summary) {
  const Violation& violation = run.violation();
  const Revision* pod = run.testbed().revisions.find(violation.pod);
  const FailingStep culprit = culpritOf(run.testbed(), run.execution(), violation, run.diagnosis())
                                  .value_or(FailingStep{run.execution().moves.size() - 1, summary});
  Value timeline = timelineOf(run.testbed(), run.execution(), culprit);
  if (timeline.isNull()) return timeline;
  return merged(timeline, Value::map({{"pod", pod == nullptr ? "" : pod->name.text()},
                                      {"node", violation.node},
                                      {"plugin", run.diagnosis().plugin}}));
}

}  // namespace

Value timelineOf(const Finding& finding) {
  if (!finding.toldOn) return {};
  try {
    const SchedulerSetup setup(*finding.toldOn, finding.scenario.config, finding.scenario.plugins);
    const Reproduction run(setup, finding.scenario, finding.diagnosis);
    return run.found() ? timelineOf(run, finding.summary) : Value();
  } catch (const RemoteLost&) {
    return {};
  }
}

Value timelineOf(const Release& release, const Scenario& scenario) {
  const SchedulerSetup setup(release, scenario.config, scenario.plugins);
  Value timeline;
  std::optional<ViolationId> loss;
  const ReplayResult result =
      replay(setup, scenario, {}, [&](const Testbed& testbed, const Trace& execution) {
        timeline = timelineOf(testbed, execution, {execution.moves.size() - 1, ""});
        Observations seen;
        testbed.monitor.checkState(execution.end, false, seen);
        for (const Violation& violation : seen.violations)
          loss = classify(testbed, execution, violation);
      });
  if (timeline.isNull()) return timeline;
  if (result.outcome != Outcome::Fail) return timeline.with({"culprit"}, {});
  if (loss) {
    if (const Reproduction run(setup, scenario, *loss); run.found())
      return timelineOf(run, result.reason);
  }
  return timeline.with({"failure"}, result.reason);
}

}  // namespace schedcheck
