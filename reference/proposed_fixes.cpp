// The longer proposed fixes, which upstream has not made and `ideal` has. The callers guard each
// with `proposedFix`.
//
// The three that emit events rest on one idea. Filter sees nominated and assumed pods as if they
// were assigned, so a change to one of them must emit the events that the same change to an
// assigned pod would.
#include "reference/variants.hpp"

namespace schedcheck {
namespace {

/// Offers an event about a nominated pod to the other pods whose Filter sees that pod.
void moveForNominatedPod(const Context& context, const EventInstance& event) {
  const Revision& nominated = context.revisions[event.before];
  PriorityQueue(context).moveAllToActiveOrBackoffQueue(event, [&](const QueuedPodInfo& entry) {
    const Revision& pod = context.revisions[entry.pod];
    return pod.priority <= nominated.priority && pod.objectId != nominated.objectId;
  });
}

}  // namespace

void emitEndOfNomination(const Context& context, RevisionId pod, Symbol node) {
  moveForNominatedPod(context, {ClusterEvent::assignedPod(action::remove),
                                context.revisions.edit(pod, Edit::Nominate, node)});
}

bool mayRelyOnNomination(const Context& context, RevisionId pod) {
  const QueueState& queue = context.state.queue;
  const QueuedPodInfo* entry = findEntry(context.revisions, queue, pod);
  return entry == nullptr ||
         (entry->rejectors & only(context.framework.profileOf(pod).preemption)) != 0 ||
         std::ranges::count(queue.nominations, context.revisions.objectIdOf(pod),
                            &Nomination::pod) > 0;
}

void emitNominatedPodUpdate(const Context& context, RevisionId oldPod, RevisionId newPod,
                            Symbol node) {
  if (node.empty()) return;
  for (const ClusterEvent event : context.framework.eventsOf(oldPod, newPod)) {
    // A mere status patch changes nothing that Filter sees.
    if (event.actions == action::update && !context.framework.isPodUpdated(oldPod, newPod))
      continue;
    moveForNominatedPod(context, {ClusterEvent::assignedPod(event.actions),
                                  context.revisions.edit(oldPod, Edit::Nominate, node),
                                  context.revisions.edit(newPod, Edit::Nominate, node)});
  }
}

void emitAssumedPodChange(const Context& context, RevisionId assumed, RevisionId bound) {
  if (assumed == bound) return;
  // A pod that was bound to another node has, for the assumed node, been deleted.
  if (context.revisions[assumed].node != context.revisions[bound].node) bound = RevisionId::None;
  for (const ClusterEvent event : context.framework.eventsOf(assumed, bound))
    PriorityQueue(context).moveAllToActiveOrBackoffQueue({event, assumed, bound});
}

}  // namespace schedcheck
