#include "checker/trace/failing_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/trace/trace_text.hpp"

namespace schedcheck {
namespace {

/// The last write before which the pod had no place.
std::optional<std::size_t> decisiveMove(const Testbed& testbed, const Trace& execution,
                                        const Violation& violation) {
  const Oracle& oracle = testbed.monitor.oracle();
  const ObjectId slot = testbed.revisions.objectIdOf(violation.pod);
  for (std::size_t i = execution.moves.size(); i-- > 0;) {
    const TraceStep& move = execution.moves[i];
    if (move.stepLog.writes.empty()) continue;
    const ObjectSetId api = move.before.api;
    const RevisionId pod = testbed.revisions.lookUp(api, slot);
    if (pod == RevisionId::None) break;
    const bool hadPlace = violation.property == Property::NoLostPreemption
                              ? !oracle.wouldPreemptOn(pod, api).empty()
                              : oracle.wouldBind(pod, api);
    if (!hadPlace) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FailingStep> culpritOf(const Testbed& testbed, const Trace& execution,
                                     const Violation& violation, const ViolationId& diagnosis) {
  if (!dependsOnHistory(violation.property)) return std::nullopt;
  const std::optional<std::size_t> decisive = decisiveMove(testbed, execution, violation);
  if (!decisive) return std::nullopt;
  const RevisionStore& revisions = testbed.revisions;
  const Write& write = execution.moves[*decisive].stepLog.writes.back();
  const ObjectId object = revisions.objectIdOf(latestOf(write.before, write.after));
  const std::string pod = revisions[violation.pod].name.text();
  const std::string change =
      fmt::format("\"{}\" lets {} {}", tell(testbed, execution, *decisive).step, pod,
                  violation.property == Property::NoLostPreemption ? "preempt" : "fit");
  const Profile& profile = testbed.scheduler.framework().profileOf(violation.pod);
  for (std::size_t i = *decisive; i < execution.moves.size(); ++i) {
    for (const HintCall& call : execution.moves[i].stepLog.hints) {
      const auto& [event, before, after] = call.occurrence;
      if (revisions.objectIdOf(call.pod) != revisions.objectIdOf(violation.pod) ||
          call.answers.queue != 0 || revisions.objectIdOf(latestOf(before, after)) != object)
        continue;
      for (const auto& [plugin, answer] : answersOf(profile, call)) {
        if (plugin != diagnosis.plugin) continue;
        return FailingStep{i, answer == "QueueSkip"
                                  ? fmt::format("{}, but the hint of {} answers QueueSkip to {}.",
                                                change, plugin, event.text())
                                  : fmt::format("{}, but {} is not registered for {}.", change,
                                                plugin, event.text())};
      }
    }
  }
  return FailingStep{*decisive, change + ", but no event of it reaches the hints for that pod."};
}

}  // namespace schedcheck
