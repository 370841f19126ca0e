// pkg/scheduler/backend/queue/nominator.go: the nodes that preemptors reserve while their victims
// terminate. Filter treats a nominated pod as if it ran on its node, for every pod whose priority
// is not higher.
#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"
#include "reference/variants.hpp"

namespace schedcheck {

Symbol PriorityQueue::nominatedNode(ObjectId pod) const {
  const auto at = std::ranges::find(queue_.nominations, pod, &Nomination::pod);
  return at == queue_.nominations.end() ? Symbol() : at->node;
}

/// Upstream's addNominatedPodUnlocked. It asks the lister first, so as not to nominate a pod that
/// has been deleted or bound meanwhile. It looks the pod up by name, and does not compare UIDs.
void PriorityQueue::addNominatedPod(RevisionId pod, Symbol node) {
  const Revision& object = revisions_[pod];
  if (!node.empty()) {
    const ObjectSetId lister = context_.state.podLister;
    const RevisionId listed = release_.proposedFix(N40_NominatorComparesUids)
                                  ? revisions_.lookUp(lister, object.objectId)
                                  : revisions_.lookUp(lister, object.name);
    if (listed == RevisionId::None && !release_.mutant(B43_DeletedPodIsNominated)) node = {};
    if (!revisions_[listed].node.empty() && !release_.oldBug(B44_BoundPodIsNominated)) node = {};
  }
  setNomination(pod, node, node);
}

void PriorityQueue::overrideNomination(RevisionId pod, Symbol node) {
  addNominatedPod(pod, node);
  if (release_.oldBug(B66_EmptyNominationIsKept) && node.empty()) nominateNowhere(pod);
}

void PriorityQueue::deleteNominatedPodIfExists(RevisionId pod, Symbol assumedOn) {
  setNomination(pod, {}, assumedOn);
}

/// Makes `node` the pod's nominated node. `occupied` is the node on which the pod takes up room
/// from now on, as a nominated or an assumed pod.
void PriorityQueue::setNomination(RevisionId pod, Symbol node, Symbol occupied) {
  const ObjectId uid = revisions_.objectIdOf(pod);
  const Symbol earlier = nominatedNode(uid);
  if (node == earlier) return;
  auto& all = queue_.nominations;
  if (!earlier.empty()) all.erase(std::ranges::find(all, uid, &Nomination::pod));
  if (!node.empty()) insertSorted(revisions_, all, {uid, node});
  if (release_.proposedFix(N18_EmitEndOfNomination) && !earlier.empty() && earlier != occupied)
    emitEndOfNomination(context_, pod, earlier);
}

/// The nominator follows status.nominatedNodeName. But if neither version of the pod has one, the
/// scheduler's own patch may still be on its way, and so the nomination in memory stays.
void PriorityQueue::updateNominatedPod(RevisionId oldPod, RevisionId newPod) {
  const Symbol inMemory = nominatedNode(revisions_.objectIdOf(oldPod));
  // The UIDs differ only under B67.
  if (revisions_.objectIdOf(oldPod) != revisions_.objectIdOf(newPod))
    deleteNominatedPodIfExists(oldPod);
  if (context_.framework.setup().eventRules.emitsUpdatesOfNominatedPods)
    emitNominatedPodUpdate(context_, oldPod, newPod, inMemory);
  const Symbol inStatus = revisions_[newPod].nominatedNode;
  const bool neitherHasOne = inStatus.empty() && revisions_[oldPod].nominatedNode.empty();
  addNominatedPod(newPod, neitherHasOne ? inMemory : inStatus);
}

/// The nominator holds only references, and upstream's nominatedPodToInfo looks each one up in the
/// sub-queues. A pod that is in none, because it is in flight, becomes a stub with no requests, no
/// labels and priority 0.
ObjectSetId nominatedPodsFor(const Framework& framework, const State& state, RevisionId pod) {
  const RevisionStore& revisions = framework.revisions();
  ObjectSetId pods = ObjectSetId::Empty;
  for (const auto& [uid, node] : state.queue.nominations) {
    if (uid == revisions.objectIdOf(pod)) continue;
    RevisionId other = revisions.firstRevision(uid);
    if (const QueuedPodInfo* entry = findEntry(revisions, state.queue, other)) {
      other = entry->pod;
    } else if (framework.setup().release.lacks(Feature::NominatorKeepsReferences)) {
      other = latestOf(other, revisions.lookUp(state.podLister, uid));
    } else {
      other = revisions.edit(other, Edit::Stub);
    }
    if (revisions[other].priority >= revisions[pod].priority)
      pods = revisions.with(pods, revisions.edit(other, Edit::Assign, node));
  }
  return pods;
}

}  // namespace schedcheck
