#include "checker/trace/failing_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/trace/trace_text.hpp"

namespace schedcheck {
namespace {

/// The last write before which the pod had no place.
std::optional<std::size_t> decisiveMove(const Testbed& testbed, const Execution& execution,
                                        const Violation& violation) {
  const Oracle& oracle = testbed.monitor.oracle();
  const SlotId slot = testbed.catalog.slotOf(violation.pod);
  for (std::size_t i = execution.moves.size(); i-- > 0;) {
    const Move& move = execution.moves[i];
    if (move.journal.writes.empty()) continue;
    const ViewId api = move.before.api;
    const RevId pod = testbed.catalog.lookUp(api, slot);
    if (pod == RevId::None) break;
    const bool hadPlace = violation.property == Property::NoLostPreemption
                              ? !oracle.wouldPreemptOn(pod, api).empty()
                              : oracle.wouldBind(pod, api);
    if (!hadPlace) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Culprit> culpritOf(const Testbed& testbed, const Execution& execution,
                                 const Violation& violation, const Diagnosis& diagnosis) {
  if (!dependsOnHistory(violation.property)) return std::nullopt;
  const std::optional<std::size_t> decisive = decisiveMove(testbed, execution, violation);
  if (!decisive) return std::nullopt;
  const Catalog& catalog = testbed.catalog;
  const Write& write = execution.moves[*decisive].journal.writes.back();
  const SlotId object = catalog.slotOf(latestOf(write.before, write.after));
  const std::string pod = catalog[violation.pod].name.text();
  const std::string change =
      fmt::format("\"{}\" lets {} {}", tell(testbed, execution, *decisive).step, pod,
                  violation.property == Property::NoLostPreemption ? "preempt" : "fit");
  const Profile& profile = testbed.scheduler.framework().profileOf(violation.pod);
  for (std::size_t i = *decisive; i < execution.moves.size(); ++i) {
    for (const HintCall& call : execution.moves[i].journal.hints) {
      const auto& [event, before, after] = call.occurrence;
      if (catalog.slotOf(call.pod) != catalog.slotOf(violation.pod) || call.answers.queue != 0 ||
          catalog.slotOf(latestOf(before, after)) != object)
        continue;
      for (const auto& [plugin, answer] : answersOf(profile, call)) {
        if (plugin != diagnosis.plugin) continue;
        return Culprit{i, answer == "QueueSkip"
                              ? fmt::format("{}, but the hint of {} answers QueueSkip to {}.",
                                            change, plugin, event.text())
                              : fmt::format("{}, but {} is not registered for {}.", change, plugin,
                                            event.text())};
      }
    }
  }
  return Culprit{*decisive, change + ", but no event of it reaches the hints for that pod."};
}

}  // namespace schedcheck
