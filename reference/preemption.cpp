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

/// Takes the node from a victim that is only assumed, which needs no call to the API server.
/// Returns false if the victim neither waits at Permit nor is in PreBind.
bool preemptInMemory(const Context& context, const Revision& victim) {
  if (context.release.oldBug(B41_WaitingVictimGetsRejector)) {
    const Profile* profile = context.framework.setup().profileOf(victim);
    return profile != nullptr &&
           stopWaitingPod(context, victim.objectId, Code::Unschedulable, only(profile->preemption));
  }
  return stopWaitingPod(context, victim.objectId, Code::Error) ||
         (!context.release.lacks(Feature::PreBindCancellation) &&
          cancelPreBind(context, victim.objectId));
}

/// Upstream's PreemptPod. A bound victim gets the DisruptionTarget condition and is deleted, which
/// is two calls upstream and one write here. Both calls go by name (N43).
Evictions preemptPod(const Context& context, const Revision& victim, CallOutcome outcome) {
  const RevisionStore& revisions = context.revisions;
  if (preemptInMemory(context, victim)) return Evictions::InMemory;
  if (outcome == CallOutcome::Fails) return Evictions::Failed;
  const RevisionId stored = context.release.proposedFix(N43_EvictionComparesUids)
                                ? revisions.lookUp(context.state.api, victim.objectId)
                                : revisions.lookUp(context.state.api, victim.name);
  if (stored != RevisionId::None) {
    writeToApi(context, stored, revisions.edit(stored, Edit::Preempt));
    return Evictions::Normal;
  }
  // It is the patch that fails, and a victim that has the condition already gets none.
  return context.release.oldBug(B61_AbsentVictimIsError) && !victim.preempted ? Evictions::Failed
                                                                              : Evictions::Absent;
}

/// The step Evict. The first failure cancels the other calls.
void evictNextVictim(const Context& context, Preemption& preemption, CallOutcome outcome) {
  auto& victims = preemption.victims;
  assert(!victims.empty());
  const Revision& victim = context.revisions[victims.front()];
  victims.erase(victims.begin());
  const Evictions result = preemptPod(context, victim, outcome);
  if (result == Evictions::Failed) {
    context.stepLog.callFailed = true;
    // Older releases go on to the last victim, but any call for it has been cancelled.
    if (context.release.lacks(Feature::FailureSparesLastVictim) && !victims.empty())
      preemptInMemory(context, context.revisions[victims.back()]);
    victims.clear();
  }
  if (preemption.evictions != Evictions::AllAbsent || result != Evictions::Absent)
    preemption.evictions = victims.empty() ? result : Evictions::Normal;
}

/// Whether the goroutine ends by activating its preemptor, wherever that pod is. It does so where
/// no deletion will come to requeue the pod, but it overlooks a victim that was gone already (B63).
bool activatesPreemptor(const Release& release, Evictions evictions) {
  return evictions == Evictions::Failed || evictions == Evictions::AllAbsent ||
         (evictions == Evictions::InMemory && !release.lacks(Feature::InMemoryVictimActivates));
}

/// Removes the preemptor from the `preempting` set. That emits no event, so a preemptor that has
/// used up its wake-up while it was gated stays gated (B53, B63). The proposed fixes activate it.
void unmarkPreemptor(const Context& context, Preemption& preemption) {
  preemption.preempting = false;
  if (activatesPreemptor(context.release, preemption.evictions) ||
      !context.release.proposedFix(preemption.evictions == Evictions::Absent
                                       ? B63_ActivateIfVictimIsAbsent
                                       : B53_ActivateAfterPreemption))
    return;
  const QueuedPodInfo* entry =
      findEntry(context.revisions, context.state.queue, preemption.preemptor);
  if (entry != nullptr && entry->gatingPlugin != 0)
    PriorityQueue(context).activate(preemption.preemptor);
}

/// The order of prepareCandidateAsync: clear the nominations, evict each victim, unmark the
/// preemptor, and perhaps activate it. Returns nothing when the goroutine ends.
std::optional<StepKind> nextAsyncStep(const Context& context, const Preemption& preemption) {
  const bool unmarksEarly = context.release.oldBug(B62_UnmarksBeforeLastEviction);
  if (preemption.preempting && preemption.victims.size() <= (unmarksEarly ? 1U : 0U))
    return StepKind::Unmark;
  if (!preemption.victims.empty()) return StepKind::Evict;
  return activatesPreemptor(context.release, preemption.evictions)
             ? std::optional(StepKind::Activate)
             : std::nullopt;
}

/// The order of the synchronous prepareCandidate: evict each victim, and then clear the
/// nominations. After that, or a failure, it returns nothing and lets the scheduling cycle go on.
std::optional<StepKind> nextSyncStep(const Context& context, const Preemption& preemption) {
  const bool hasFailed = preemption.evictions == Evictions::Failed;
  if (preemption.next == StepKind::Evict && !hasFailed)
    return preemption.victims.empty() ? StepKind::ClearNominations : StepKind::Evict;
  const auto cycle = std::ranges::find(context.state.cycles, StepKind::AwaitEviction, &Cycle::next);
  assert(cycle != context.state.cycles.end());
  cycle->next = StepKind::Lookup;
  if (hasFailed) {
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

/// The pod is gated while it is in the `preempting` set, but no longer once the goroutine has come
/// to its last victim, and the lister shows that one as terminating or gone
/// (lastVictimsPendingPreemption).
bool isPodRunningPreemption(const Context& context, ObjectId pod) {
  const RevisionStore& revisions = context.revisions;
  return std::ranges::any_of(context.state.preemptions, [&](const Preemption& one) {
    if (!one.preempting || revisions.objectIdOf(one.preemptor) != pod) return false;
    if (one.next == StepKind::ClearNominations || one.victims.size() > 1 ||
        one.lastVictim == RevisionId::None)
      return true;
    const Revision* last =
        revisions.find(listedPod(revisions, context.state, revisions[one.lastVictim].name));
    return last != nullptr && !last->terminating;
  });
}

/// The start of prepareCandidateAsync or of prepareCandidate. Victims that are terminating already
/// are skipped.
void prepareCandidate(const Context& context, Cycle& cycle, const Candidate& candidate) {
  const bool async = context.release.has(Feature::SchedulerAsyncPreemption);
  Preemption preemption{cycle.pod, StepKind::ClearNominations, candidate.node, {}, {}, async, {}};
  if (context.release.mutant(B64_AbsentVictimsActivate))
    preemption.evictions = Evictions::AllAbsent;
  std::ranges::copy_if(candidate.victims, std::back_inserter(preemption.victims),
                       [&](RevisionId victim) {
                         return !context.revisions[victim].terminating ||
                                context.release.lacks(Feature::TerminatingVictimsSkipped);
                       });
  if (async && preemption.victims.empty()) return;
  if (async && !context.release.oldBug(B62_UnmarksBeforeLastEviction))
    preemption.lastVictim = preemption.victims.back();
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
      evictNextVictim(context, preemption, static_cast<CallOutcome>(step.choice));
      break;
    case StepKind::Unmark: unmarkPreemptor(context, preemption); break;
    default:
      preemption.evictions = Evictions::Normal;
      PriorityQueue(context).activate(preemption.preemptor);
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
