// The queue's nominator: the room that preemptors hold while their victims terminate.
#include <algorithm>

#include "reference/canonical_order.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {

Symbol Queue::nominatedNode(SlotId pod) const {
  const auto at = std::ranges::find(queue_.nominations, pod, &Nomination::pod);
  return at == queue_.nominations.end() ? Symbol() : at->node;
}

void Queue::nominate(RevId pod, Symbol node, bool announce) {
  const Revision& nominee = catalog_[pod];
  const Symbol earlier = nominatedNode(nominee.slot);
  if (!node.empty()) {
    const ViewId lister = context_.state.podLister;
    const RevId listed = context_.has(Switch::NamesakeVouches)
                             ? catalog_.lookUp(lister, nominee.name)
                             : catalog_.lookUp(lister, nominee.slot);
    const bool gone = listed == RevId::None && !context_.has(Switch::DeletedPodNominated);
    const bool bound = !catalog_[listed].node.empty() && !context_.has(Switch::BoundPodNominated);
    if (gone || bound) node = {};
  }
  if (node == earlier) return;
  auto& all = queue_.nominations;
  if (!earlier.empty()) all.erase(std::ranges::find(all, nominee.slot, &Nomination::pod));
  if (!node.empty()) insertSorted(catalog_, all, {nominee.slot, node});
  if (announce && !earlier.empty() && !context_.has(Switch::NominationEndsSilently)) {
    moveForNominee(
        {Event::assignedPod(action::remove), catalog_.edit(pod, Edit::Nominate, earlier)});
  }
}

void Queue::moveForNominee(const Occurrence& occurrence, bool itselfToo) {
  const Revision& nominee = catalog_[occurrence.before];
  move(occurrence, [&](const Entry& entry) {
    const Revision& pod = catalog_[entry.pod];
    return pod.priority <= nominee.priority && (itselfToo || pod.slot != nominee.slot);
  });
}

void Queue::assumed(RevId pod, Symbol node) {
  nominate(pod, {}, node != nominatedNode(catalog_.slotOf(pod)));
}

/// A nomination that the API server has not echoed yet survives an update.
void Queue::refreshNomination(RevId before, RevId after) {
  const Symbol stated = catalog_[after].nominatedNode;
  const bool unechoed = stated.empty() && catalog_[before].nominatedNode.empty();
  nominate(after, unechoed ? nominatedNode(catalog_.slotOf(after)) : stated);
}

/// To the pods that make way for it, a nominee is an assigned pod, and so are its updates.
void Queue::announceNomineeUpdate(RevId before, RevId after) {
  const Revision& nominee = catalog_[after];
  const Symbol node = nominatedNode(nominee.slot);
  if (node.empty() || !context_.delivery().announcesUpdatesOfNominees) return;
  for (const Event event : context_.framework.eventsOf(before, after)) {
    if (event.actions == action::update && !context_.framework.isUpdated(before, after)) continue;
    moveForNominee({Event::assignedPod(event.actions), catalog_.edit(before, Edit::Nominate, node),
                    catalog_.edit(after, Edit::Nominate, node)});
  }
}

ViewId nomineesFor(const Framework& framework, const State& state, RevId pod) {
  const Catalog& catalog = framework.catalog();
  ViewId view = ViewId::Empty;
  for (const auto& [slot, node] : state.queue.nominations) {
    if (slot == catalog.slotOf(pod)) continue;
    RevId nominee = catalog.firstRevision(slot);
    if (const Entry* entry = findEntry(catalog, state.queue, nominee)) {
      nominee = entry->pod;
    } else if (framework.setup().release.has(Feature::NomineeStubs)) {
      nominee = catalog.edit(nominee, Edit::Stub);
    } else if (const RevId listed = catalog.lookUp(state.podLister, slot); listed != RevId::None) {
      nominee = listed;
    }
    if (catalog[nominee].priority >= catalog[pod].priority) {
      view = catalog.with(view, catalog.edit(nominee, Edit::Place, node));
    }
  }
  return view;
}

}  // namespace schedcheck
