// Carrying out a preemption: in a goroutine of its own, or while the scheduling cycle waits.
#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// Pods of lower priority that were nominated to the node lose their claim.
void clearNominations(const Context& context, const Preemption& eviction) {
  const RevisionStore& revisions = context.revisions;
  for (const auto& [slot, node] : context.state.queue.nominations) {
    const RevisionId stored = revisions.lookUp(context.state.api, slot);
    if (node != eviction.node || stored == RevisionId::None) continue;
    const QueuedPodInfo* entry = findEntry(revisions, context.state.queue, stored);
    if (entry != nullptr &&
        revisions[entry->pod].priority < revisions[eviction.preemptor].priority &&
        !revisions[entry->pod].nominatedNode.empty()) {
      writeToApi(context, stored, revisions.edit(stored, Edit::Nominate));
    }
  }
}

void evict(const Context& context, Preemption& eviction, CallOutcome outcome) {
  const RevisionStore& revisions = context.revisions;
  const Revision& seen = revisions[eviction.victims.front()];
  const ObjectId victim = seen.slot;
  eviction.victims.erase(eviction.victims.begin());
  const Profile* profile = context.framework.setup().profileOf(seen);
  const bool blamed = profile != nullptr && context.has(Switch::WaitingVictimParks);
  if (rejectWaitingPod(context, victim, blamed ? only(profile->preemption) : 0)) return;
  const RevisionId stored = revisions.lookUp(context.state.api, victim);
  const bool patient = context.has(Feature::PatientEviction);
  // The gate is open as soon as the lister shows the last victim leaving.
  if (patient && eviction.victims.empty() && context.has(Switch::PreemptorStaysGated))
    eviction.marked = false;
  // Only the delete forgives a victim for being gone; the patch that marks it as one does not.
  if (outcome == CallOutcome::Fails || (stored == RevisionId::None && !seen.evicted && !patient)) {
    eviction.failed = context.stepLog.callFailed = true;
    eviction.victims.clear();  // the first failure cancels the other calls
  } else if (stored != RevisionId::None) {
    writeToApi(context, stored, revisions.edit(stored, Edit::Evict));
  }
}

/// Opening the gate is no event, so a preemptor that was woken meanwhile has to be activated.
void unmark(const Context& context, Preemption& eviction) {
  eviction.marked = false;
  const QueuedPodInfo* entry =
      findEntry(context.revisions, context.state.queue, eviction.preemptor);
  const bool activates =
      !context.has(Switch::PreemptorStaysGated) || context.has(Feature::InMemoryVictimActivates);
  if (activates && eviction.victims.empty() && !eviction.failed && entry != nullptr &&
      entry->gate != 0) {
    Queue(context).activate(eviction.preemptor);
  }
}

/// None when the goroutine ends.
std::optional<StepKind> nextAsync(const Context& context, const Preemption& eviction) {
  // 1.34 removes the mark before the last eviction, whose event is meant to wake the pod.
  const std::size_t afterMark =
      context.has(Switch::PreemptorStaysGated) && !context.has(Feature::PatientEviction) ? 1 : 0;
  if (eviction.marked && eviction.victims.size() <= afterMark) return StepKind::Unmark;
  if (!eviction.victims.empty()) return StepKind::Evict;
  return eviction.failed ? std::optional(StepKind::Activate) : std::nullopt;
}

/// None when the scheduling cycle can go on.
std::optional<StepKind> nextSync(const Context& context, const Preemption& eviction) {
  if (eviction.next == StepKind::Evict && !eviction.failed) {
    return eviction.victims.empty() ? StepKind::ClearNominations : StepKind::Evict;
  }
  const auto cycle = std::ranges::find(context.state.cycles, StepKind::AwaitEviction, &Cycle::next);
  assert(cycle != context.state.cycles.end());
  cycle->next = StepKind::Lookup;
  if (eviction.failed) {
    cycle->keepsNomination = true;
    cycle->nominate = {};
    if (!context.has(Switch::FailedEvictionParks)) Queue(context).activate(eviction.preemptor);
  }
  return std::nullopt;
}

}  // namespace

bool mayPreempt(const Framework& framework, const Attempt& attempt, const Object& pod) {
  static const Path policy{"spec", "preemptionPolicy"};
  static const Symbol never = "Never";
  if (pod.manifest.at(policy).symbol() == never) return false;
  const Symbol node = pod.nominatedNode;
  if (node.empty()) return true;
  const RevisionStore& revisions = framework.revisions();
  const bool pending = std::ranges::any_of(attempt.calls, [&](const Call& call) {
    return call.node == node && call.code == Code::Pending;
  });
  const bool hopeless = !pending && std::ranges::count(attempt.resolvable, node) == 0;
  if (hopeless && !framework.setup().release.has(Switch::UnresolvableNodeStillBars)) return true;
  // Its earlier victims are still on their way out.
  return std::ranges::none_of(revisions.contents(attempt.key.snapshot), [&](RevisionId id) {
    const Revision& other = revisions[id];
    const bool bars =
        other.evicted ||
        (other.terminating && framework.setup().release.has(Switch::AnyTerminatingPodBars));
    return other.node == node && bars && other.priority < pod.priority;
  });
}

void startEviction(const Context& context, Cycle& cycle, const Candidate& candidate) {
  const bool async = context.has(Feature::AsyncPreemption);
  Preemption eviction{cycle.pod, StepKind::ClearNominations, candidate.node, {}, async, false};
  std::ranges::copy_if(
      candidate.victims, std::back_inserter(eviction.victims), [&](RevisionId victim) {
        return !context.revisions[victim].terminating || !context.has(Feature::PatientEviction);
      });
  if (async && eviction.victims.empty()) return;
  if (!async) {
    cycle.next = StepKind::AwaitEviction;
    if (!eviction.victims.empty()) eviction.next = StepKind::Evict;
  }
  insertSorted(context.revisions, context.state.evictions, std::move(eviction));
}

void continueEviction(const Context& context, Step step) {
  auto& evictions = context.state.evictions;
  Preemption& eviction = evictions[step.actor];
  switch (step.action) {
    case StepKind::ClearNominations: clearNominations(context, eviction); break;
    case StepKind::Evict: evict(context, eviction, static_cast<CallOutcome>(step.choice)); break;
    case StepKind::Unmark: unmark(context, eviction); break;
    default: eviction.failed = false; Queue(context).activate(eviction.preemptor);
  }
  const auto next = context.has(Feature::AsyncPreemption) ? nextAsync(context, eviction)
                                                          : nextSync(context, eviction);
  if (next) {
    eviction.next = *next;
  } else {
    evictions.erase(evictions.begin() + step.actor);
  }
}

}  // namespace schedcheck
