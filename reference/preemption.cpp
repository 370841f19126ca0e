// pkg/scheduler/framework/preemption/executor.go: evicting the victims that the dry run has chosen.
// With SchedulerAsyncPreemption that happens in a goroutine of its own. Without it, the scheduling
// cycle waits. Upstream evicts victims in parallel, and we one by one, most important first.
#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// Pods of lower priority that are nominated for the node lose their nominatedNodeName, since they
/// may no longer fit there. This includes getLowerPriorityNominatedPods.
void clearNominatedNodeName(const Context& context, const Preemption& preemption) {
  const RevisionStore& revisions = context.revisions;
  for (const auto& [uid, node] : context.state.queue.nominations) {
    const RevisionId stored = revisions.lookUp(context.state.api, uid);
    if (node != preemption.node || stored == RevisionId::None) continue;
    const QueuedPodInfo* entry = findEntry(revisions, context.state.queue, stored);
    if (entry != nullptr &&
        revisions[entry->pod].priority < revisions[preemption.preemptor].priority &&
        !revisions[entry->pod].nominatedNode.empty()) {
      writeToApi(context, stored, revisions.edit(stored, Edit::Nominate));
    }
  }
}

/// Evicts the next victim. One that waits at Permit is only rejected. Any other gets the
/// DisruptionTarget condition and is deleted, which is two calls upstream and one write here. From
/// 1.36 on, upstream cancels a victim that is in PreBind instead, which we do not model.
void preemptPod(const Context& context, Preemption& preemption, CallOutcome outcome) {
  assert(!preemption.victims.empty());
  const Release& release = context.release;
  const RevisionStore& revisions = context.revisions;
  const Revision& victim = revisions[preemption.victims.front()];
  preemption.victims.erase(preemption.victims.begin());
  const Profile* profile = context.framework.setup().profileOf(victim);
  const bool hasRejector = release.oldBug(B41_WaitingVictimGetsRejector) && profile != nullptr;
  if (rejectWaitingPod(context, victim.objectId, hasRejector ? only(profile->preemption) : 0))
    return;
  const RevisionId stored = revisions.lookUp(context.state.api, victim.objectId);
  const bool isOld = release.lacks(Feature::PreemptionTracksVictims);
  // The gate opens as soon as the last victim is seen to go, before the goroutine ends.
  if (preemption.victims.empty() && !isOld && !release.proposedFix(B53_ActivateAfterPreemption))
    preemption.preempting = false;
  // In older releases the patch that adds the condition fails if the victim is gone.
  if (outcome == CallOutcome::Fails || (isOld && stored == RevisionId::None && !victim.preempted)) {
    preemption.failed = context.stepLog.callFailed = true;
    preemption.victims.clear();  // The first failure cancels the other calls.
  } else if (stored != RevisionId::None) {
    writeToApi(context, stored, revisions.edit(stored, Edit::Preempt));
  }
}

/// Removes the preemptor from the `preempting` set. That emits no event, so a preemptor that has
/// used up its wake-up while it was gated has to be activated. 1.37 does so only if it has
/// preempted the last victim in memory. After any other eviction that succeeds, preemptPod has
/// unmarked the preemptor already, and this step is not taken (B53).
void unmarkPreemptor(const Context& context, Preemption& preemption) {
  preemption.preempting = false;
  if (context.release.lacks(Feature::InMemoryVictimActivates) &&
      !context.release.proposedFix(B53_ActivateAfterPreemption))
    return;
  const QueuedPodInfo* entry =
      findEntry(context.revisions, context.state.queue, preemption.preemptor);
  if (preemption.victims.empty() && !preemption.failed && entry != nullptr &&
      entry->gatingPlugin != 0)
    PriorityQueue(context).activate(preemption.preemptor);
}

/// The order of prepareCandidateAsync: clear the nominations, evict each victim, unmark the
/// preemptor, and activate it if an eviction failed. Returns nothing when the goroutine ends.
std::optional<StepKind> nextAsyncStep(const Context& context, const Preemption& preemption) {
  // Older releases unmark before the last eviction, whose event is meant to requeue the preemptor.
  const bool unmarksEarly = context.release.lacks(Feature::PreemptionTracksVictims) &&
                            !context.release.proposedFix(B53_ActivateAfterPreemption);
  if (preemption.preempting && preemption.victims.size() <= (unmarksEarly ? 1U : 0U))
    return StepKind::Unmark;
  if (!preemption.victims.empty()) return StepKind::Evict;
  return preemption.failed ? std::optional(StepKind::Activate) : std::nullopt;
}

/// The order of the synchronous prepareCandidate: evict each victim, and then clear the
/// nominations. After that, or a failure, it returns nothing and lets the scheduling cycle go on.
std::optional<StepKind> nextSyncStep(const Context& context, const Preemption& preemption) {
  if (preemption.next == StepKind::Evict && !preemption.failed)
    return preemption.victims.empty() ? StepKind::ClearNominations : StepKind::Evict;
  const auto cycle = std::ranges::find(context.state.cycles, StepKind::AwaitEviction, &Cycle::next);
  assert(cycle != context.state.cycles.end());
  cycle->next = StepKind::Lookup;
  if (preemption.failed) {
    cycle->keepsNomination = true;
    cycle->nominate = {};
    if (context.release.proposedFix(N27_RetryFailedPreemption))
      PriorityQueue(context).activate(preemption.preemptor);
  }
  return std::nullopt;
}

}  // namespace

/// This is in plugins/defaultpreemption/default_preemption.go. A nominated pod may not preempt
/// again while its earlier victims are still terminating, unless its node has become unresolvable.
bool podEligibleToPreemptOthers(const Framework& framework, const Attempt& attempt,
                                const Object& pod) {
  static const Path policy{"spec", "preemptionPolicy"};
  static const Symbol never = "Never";
  if (pod.manifest.at(policy).symbol() == never) return false;
  const Symbol node = pod.nominatedNode;
  if (node.empty()) return true;
  const Release& release = framework.setup().release;
  const bool isPending = std::ranges::any_of(attempt.calls, [&](const Call& call) {
    return call.node == node && call.code == Code::Pending;
  });
  const bool isUnresolvable = !isPending && std::ranges::count(attempt.resolvable, node) == 0;
  if (isUnresolvable && !release.mutant(B49_UnresolvableNodeBlocksPreemption)) return true;
  const RevisionStore& revisions = framework.revisions();
  return std::ranges::none_of(revisions.contents(attempt.key.snapshot), [&](RevisionId id) {
    const Revision& other = revisions[id];
    return other.node == node && other.priority < pod.priority &&
           (other.preempted ||
            (release.oldBug(B49b_AnyTerminatingPodBlocksPreemption) && other.terminating));
  });
}

/// The pod is gated while it is in the `preempting` set, but no longer once the lister shows that
/// its last victim is terminating or gone (lastVictimsPendingPreemption).
bool isPodRunningPreemption(const Context& context, ObjectId pod) {
  const RevisionStore& revisions = context.revisions;
  return std::ranges::any_of(context.state.preemptions, [&](const Preemption& one) {
    if (!one.preempting || revisions.objectIdOf(one.preemptor) != pod) return false;
    if (one.next != StepKind::Evict || one.victims.size() != 1 ||
        context.release.lacks(Feature::PreemptionTracksVictims) ||
        context.release.proposedFix(B53_ActivateAfterPreemption))
      return true;
    const Revision* last = revisions.find(
        revisions.lookUp(context.state.podLister, revisions.objectIdOf(one.victims.front())));
    return last != nullptr && !last->terminating;
  });
}

/// The start of prepareCandidateAsync or of prepareCandidate. Victims that are terminating already
/// are skipped.
void prepareCandidate(const Context& context, Cycle& cycle, const Candidate& candidate) {
  const bool async = context.release.has(Feature::SchedulerAsyncPreemption);
  Preemption preemption{cycle.pod, StepKind::ClearNominations, candidate.node, {}, async, false};
  std::ranges::copy_if(candidate.victims, std::back_inserter(preemption.victims),
                       [&](RevisionId victim) {
                         return !context.revisions[victim].terminating ||
                                context.release.lacks(Feature::PreemptionTracksVictims);
                       });
  if (async && preemption.victims.empty()) return;
  if (!async) {
    cycle.next = StepKind::AwaitEviction;
    if (!preemption.victims.empty()) preemption.next = StepKind::Evict;
  }
  insertSorted(context.revisions, context.state.preemptions, std::move(preemption));
}

void continuePreemption(const Context& context, Step step) {
  auto& preemptions = context.state.preemptions;
  Preemption& preemption = preemptions[step.actor];
  assert(step.kind == preemption.next);
  switch (step.kind) {
    case StepKind::ClearNominations: clearNominatedNodeName(context, preemption); break;
    case StepKind::Evict:
      preemptPod(context, preemption, static_cast<CallOutcome>(step.choice));
      break;
    case StepKind::Unmark: unmarkPreemptor(context, preemption); break;
    default: preemption.failed = false; PriorityQueue(context).activate(preemption.preemptor);
  }
  const auto next = context.release.has(Feature::SchedulerAsyncPreemption)
                        ? nextAsyncStep(context, preemption)
                        : nextSyncStep(context, preemption);
  if (next) {
    preemption.next = *next;
  } else {
    preemptions.erase(preemptions.begin() + step.actor);
  }
}

}  // namespace schedcheck
