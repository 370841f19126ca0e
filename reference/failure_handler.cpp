// handleSchedulingFailure and updatePod, of pkg/scheduler/schedule_one.go. After a failed attempt
// or a failed binding, the pod goes back to the queue, and the nominator and the API server are
// told.
#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

/// The reason in the pod's PodScheduled condition.
Symbol reasonOf(const Cycle& cycle) {
  static const Symbol unschedulable = "Unschedulable";
  static const Symbol error = "SchedulerError";
  return cycle.rejected ? unschedulable : error;
}

/// Looks the cycle's pod up by name. Returns None if it is gone or bound.
RevisionId findUnboundPod(const Context& context, const Cycle& cycle, ObjectSetId pods) {
  const RevisionId found = context.revisions.lookUp(pods, context.revisions[cycle.pod].name);
  const Revision* pod = context.revisions.find(found);
  const bool isUsable =
      pod != nullptr && pod->node.empty() && context.framework.setup().profileOf(*pod) != nullptr;
  return isUsable ? found : RevisionId::None;
}

bool isRecreated(const Context& context, const Cycle& cycle, RevisionId found) {
  return found != RevisionId::None &&
         context.revisions.objectIdOf(found) != context.revisions.objectIdOf(cycle.pod) &&
         !context.release.oldBug(B33_FailureHandlerIgnoresUid);
}

/// The step Lookup, which is podLister.Get. Only a pod that the lister has, unbound, is requeued.
/// The handler goes on with the lister's copy, and gives up if that is a recreated pod.
void lookUpPod(const Context& context, Cycle& cycle) {
  if (context.release.mutant(S01_FailureHandlerIsAsync)) cycle.binding = true;
  const RevisionId listed = findUnboundPod(context, cycle, context.state.podLister);
  cycle.abandoned = isRecreated(context, cycle, listed);
  cycle.next = cycle.abandoned ? StepKind::Patch : StepKind::Nominate;
  if (listed == RevisionId::None || cycle.abandoned) return;
  cycle.requeued = listed;
  cycle.next = StepKind::Requeue;
  if (!context.release.lacks(Feature::FailureFromLister) &&
      context.revisions.objectIdOf(listed) == context.revisions.objectIdOf(cycle.pod))
    cycle.pod = listed;
}

/// The step Requeue, which is AddUnschedulableIfNotPresent with its deferred Done. If
/// `popComesFirst`, the scheduling loop pops between the two, and discards the pod as a duplicate.
void requeuePod(const Context& context, Cycle& cycle, bool popComesFirst) {
  assert(cycle.requeued != RevisionId::None);
  PriorityQueue queue(context);
  // The two UIDs differ only under B33. Without hints upstream tracks no pods in flight, so it
  // cannot mix them up, and our marker must be found under the UID that was popped.
  const ObjectId inFlightAs = context.revisions.objectIdOf(
      context.release.lacks(Feature::SchedulerQueueingHints) ? cycle.pod : cycle.requeued);
  queue.addUnschedulableIfNotPresent(
      newEntry(cycle.requeued, cycle.rejectors, cycle.pending, cycle.backoff), inFlightAs);
  const QueueState& queued = context.state.queue;
  const auto head = popComesFirst ? PriorityQueue::head(queued, context.release) : std::nullopt;
  if (head && context.revisions.objectIdOf(queued.entries[*head].pod) == inFlightAs) queue.pop();
  queue.done(inFlightAs);
  // Nothing reads these again, so we clear them for equal states to compare equal.
  cycle.rejectors = cycle.pending = 0;
  cycle.backoff = {};
  cycle.next = StepKind::Nominate;
}

/// The step Nominate, which is AddNominatedPod. The pod can have been popped again by now.
void nominatePod(const Context& context, Cycle& cycle) {
  const RevisionId pod = latestOf(cycle.pod, cycle.requeued);
  PriorityQueue queue(context);
  if (cycle.keepsNomination) {
    queue.addNominatedPod(pod, context.revisions[pod].nominatedNode);
  } else {
    queue.overrideNomination(pod, cycle.nominate);
  }
  cycle.next = StepKind::Patch;
}

/// Patches the PodScheduled condition and nominatedNodeName. The patch holds only what differs from
/// the handler's own copy of the pod, which may be stale (N25). The condition's message is not
/// modelled, so only a new reason counts as a change. The patch goes by name, so it can land on a
/// recreated pod. This call never fails.
void updatePod(const Context& context, const Cycle& cycle) {
  const RevisionStore& revisions = context.revisions;
  const RevisionId stored = findUnboundPod(context, cycle, context.state.api);
  if (stored == RevisionId::None || cycle.abandoned) return;
  RevisionId patched = stored;
  if (patchesCondition(revisions, cycle))
    patched = revisions.edit(patched, Edit::Fail, reasonOf(cycle));
  const RevisionId basis =
      context.release.proposedFix(N25_PatchAgainstStoredPod) ? stored : cycle.pod;
  if (!cycle.keepsNomination && revisions[basis].nominatedNode != cycle.nominate)
    patched = revisions.edit(patched, Edit::Nominate, cycle.nominate);
  writeToApi(context, stored, patched);
}

}  // namespace

/// Upstream runs this in one go, in the scheduling loop or in a binding goroutine. Here it is four
/// steps, between which every other actor may run: Lookup, Requeue, Nominate and Patch. It records
/// no Event objects and no metrics.
void handleSchedulingFailure(const Context& context, Cycle& cycle, Step step) {
  switch (step.kind) {
    case StepKind::Lookup: return lookUpPod(context, cycle);
    case StepKind::Requeue: return requeuePod(context, cycle, step.choice != 0);
    case StepKind::Nominate: return nominatePod(context, cycle);
    default: updatePod(context, cycle);
  }
  // This is the deferred Done, for a pod that was not requeued.
  if (cycle.requeued == RevisionId::None)
    PriorityQueue(context).done(context.revisions.objectIdOf(cycle.pod));
  // A pod that was rejected in its binding cycle still has handleBindingCycleError's deferred move.
  cycle.next = StepKind::Release;
  if (cycle.assumed == RevisionId::None) finish(cycle);
}

bool patchesCondition(const RevisionStore& revisions, const Cycle& cycle) {
  return revisions.edit(cycle.pod, Edit::Fail, reasonOf(cycle)) != cycle.pod;
}

bool mayPatchNomination(const Framework& framework, const Cycle& cycle) {
  return !cycle.keepsNomination &&
         (framework.setup().release.proposedFix(N25_PatchAgainstStoredPod) ||
          framework.revisions()[cycle.pod].nominatedNode != cycle.nominate);
}

/// B34: the requeue holds the queue's lock, which keeps out every other call but Pop. So if the
/// scheduling loop is free, it can pop the pod while that still counts as in flight.
bool popMayOvertakeDone(const Framework& framework, const State& state, const Cycle& cycle) {
  const Release& release = framework.setup().release;
  if (release.proposedFix(B34_DoneBeforeNextPop) ||
      release.lacks(Feature::SchedulerQueueingHints) || release.oldBug(B32_SecondPopLeaks))
    return false;
  return std::ranges::all_of(state.cycles, &Cycle::binding) &&
         std::ranges::any_of(state.queue.inFlightEvents, [&](const InFlightItem& item) {
           return item.isMarker() && item.mark != Mark::Leaked &&
                  framework.revisions().objectIdOf(item.after) ==
                      framework.revisions().objectIdOf(cycle.requeued);
         });
}

}  // namespace schedcheck
