#include "checker/reduction/dead_fields.hpp"

#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// Returns the plugins that may be the pod's rejectors when one of its present cycles requeues it.
PluginSet futureRejectors(const Framework& framework, const State& state, RevisionId pod) {
  PluginSet plugins = 0;
  for (const Cycle& cycle : state.cycles) {
    if (framework.revisions()[cycle.pod].name != framework.revisions()[pod].name) continue;
    if (cycle.next == StepKind::Snapshot || cycle.next == StepKind::Attempt) return ~PluginSet{0};
    plugins |= cycle.rejectors | (cycle.next == StepKind::Permit ? cycle.waitingFor : 0);
    if (cycle.next == StepKind::Permit) plugins |= only(framework.profileOf(pod).preemption);
  }
  return plugins;
}

}  // namespace

void dropUnansweredEvents(const Framework& framework, const WorldFacts& facts,
                          const Outlook& outlook, State& state) {
  const RevisionStore& revisions = framework.revisions();
  auto& log = state.queue.inFlightEvents;
  if (std::ranges::all_of(log, &InFlightItem::isMarker) ||
      framework.setup().release.skippedEventsMatter())
    return;
  const auto mayRequeue = [&](const InFlightItem& marker, const InFlightItem& item) {
    if (!marker.isMarker() || marker.mark == Mark::Leaked) return false;
    const PluginSet plugins = futureRejectors(framework, state, marker.after);
    if (plugins == 0) return false;
    if (item.event.isWildcard())
      return item.after == RevisionId::None ||
             revisions[item.after].name == revisions[marker.after].name;
    const ObjectMask pods = outlook.mayRequeue({item.event, item.before, item.after}, plugins);
    return (pods & facts.of(marker.after)) != 0;
  };
  SmallVector<InFlightItem> kept;
  for (const InFlightItem& item : log) {
    if (item.isMarker()) {
      kept.push_back(item);
      continue;
    }
    InFlightItem* at = kept.end();
    while (at != kept.begin() && !mayRequeue(*(at - 1), item)) --at;
    if (at != kept.begin()) insertEvent(revisions, kept, at, item);
  }
  log = kept;
}

void clearDeadFields(const Framework& framework, State& state) {
  const RevisionStore& revisions = framework.revisions();
  const Release& release = framework.setup().release;
  const auto keepObject = [&](RevisionId& revision) {
    if (revision != RevisionId::None)
      revision = revisions.firstRevision(revisions.objectIdOf(revision));
  };
  for (InFlightItem& item : state.queue.inFlightEvents) {
    if (item.isMarker() ? !release.requeuesFromMarker() : item.event.isWildcard())
      keepObject(item.after);
  }
  for (Preemption& preemption : state.preemptions) {
    keepObject(preemption.preemptor);
    keepObject(preemption.lastVictim);
    for (RevisionId& victim : preemption.victims) {
      if (!revisions[victim].preempted &&
          !revisions[revisions.firstRevision(revisions.objectIdOf(victim))].preempted)
        keepObject(victim);
    }
    if (!release.has(Feature::SchedulerAsyncPreemption)) continue;
    if (preemption.next != StepKind::ClearNominations) preemption.node = {};
    if (!preemption.preempting) preemption.lastVictim = RevisionId::None;
  }
}

void resetGauges(QueueState& queue) {
  queue.gauges = countGauges(queue);
}

}  // namespace schedcheck
