// The queue's nominator: the room that preemptors hold while their victims terminate.
#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {

Symbol Queue::nominatedNode(ObjectId pod) const {
  const auto at = std::ranges::find(queue_.nominations, pod, &Nomination::pod);
  return at == queue_.nominations.end() ? Symbol() : at->node;
}

void Queue::nominate(RevisionId pod, Symbol node, bool announce) {
  const Revision& nominee = revisions_[pod];
  const Symbol earlier = nominatedNode(nominee.slot);
  if (!node.empty()) {
    const ObjectSetId lister = context_.state.podLister;
    const RevisionId listed = context_.has(Switch::NamesakeVouches)
                                  ? revisions_.lookUp(lister, nominee.name)
                                  : revisions_.lookUp(lister, nominee.slot);
    const bool gone = listed == RevisionId::None && !context_.has(Switch::DeletedPodNominated);
    const bool bound = !revisions_[listed].node.empty() && !context_.has(Switch::BoundPodNominated);
    if (gone || bound) node = {};
  }
  if (node == earlier) return;
  auto& all = queue_.nominations;
  if (!earlier.empty()) all.erase(std::ranges::find(all, nominee.slot, &Nomination::pod));
  if (!node.empty()) insertSorted(revisions_, all, {nominee.slot, node});
  if (announce && !earlier.empty() && !context_.has(Switch::NominationEndsSilently)) {
    moveForNominee(
        {ClusterEvent::assignedPod(action::remove), revisions_.edit(pod, Edit::Nominate, earlier)});
  }
}

void Queue::moveForNominee(const EventInstance& occurrence, bool itselfToo) {
  const Revision& nominee = revisions_[occurrence.before];
  move(occurrence, [&](const QueuedPodInfo& entry) {
    const Revision& pod = revisions_[entry.pod];
    return pod.priority <= nominee.priority && (itselfToo || pod.slot != nominee.slot);
  });
}

void Queue::assumed(RevisionId pod, Symbol node) {
  nominate(pod, {}, node != nominatedNode(revisions_.objectIdOf(pod)));
}

/// A nomination that the API server has not echoed yet survives an update.
void Queue::refreshNomination(RevisionId before, RevisionId after) {
  const Symbol stated = revisions_[after].nominatedNode;
  const bool unechoed = stated.empty() && revisions_[before].nominatedNode.empty();
  nominate(after, unechoed ? nominatedNode(revisions_.objectIdOf(after)) : stated);
}

/// To the pods that make way for it, a nominee is an assigned pod, and so are its updates.
void Queue::announceNomineeUpdate(RevisionId before, RevisionId after) {
  const Revision& nominee = revisions_[after];
  const Symbol node = nominatedNode(nominee.slot);
  if (node.empty() || !context_.delivery().announcesUpdatesOfNominees) return;
  for (const ClusterEvent event : context_.framework.eventsOf(before, after)) {
    if (event.actions == action::update && !context_.framework.isUpdated(before, after)) continue;
    moveForNominee({ClusterEvent::assignedPod(event.actions),
                    revisions_.edit(before, Edit::Nominate, node),
                    revisions_.edit(after, Edit::Nominate, node)});
  }
}

ObjectSetId nomineesFor(const Framework& framework, const State& state, RevisionId pod) {
  const RevisionStore& revisions = framework.revisions();
  ObjectSetId view = ObjectSetId::Empty;
  for (const auto& [slot, node] : state.queue.nominations) {
    if (slot == revisions.objectIdOf(pod)) continue;
    RevisionId nominee = revisions.firstRevision(slot);
    if (const QueuedPodInfo* entry = findEntry(revisions, state.queue, nominee)) {
      nominee = entry->pod;
    } else if (framework.setup().release.has(Feature::NomineeStubs)) {
      nominee = revisions.edit(nominee, Edit::Stub);
    } else if (const RevisionId listed = revisions.lookUp(state.podLister, slot);
               listed != RevisionId::None) {
      nominee = listed;
    }
    if (revisions[nominee].priority >= revisions[pod].priority) {
      view = revisions.with(view, revisions.edit(nominee, Edit::Place, node));
    }
  }
  return view;
}

}  // namespace schedcheck
