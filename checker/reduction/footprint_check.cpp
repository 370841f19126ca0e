#include "checker/reduction/footprint_check.hpp"

#include <algorithm>

#include "support/state_compressor.hpp"

namespace schedcheck {
namespace {

/// The objects of the items that only one of the lists has, if items are compared by `view`.
template <class List, class ObjectOf, class View = std::identity>
ObjectMask differing(const List& one, const List& other, const ObjectOf& objectOf, View view = {}) {
  ObjectMask objects = 0;
  for (const auto& [own, others] : {std::pair(&one, &other), {&other, &one}}) {
    for (const auto& item : *own) {
      const auto isSame = std::bind_front(compression::Same(), std::invoke(view, item));
      if (std::ranges::none_of(*others, isSame, view)) objects |= objectOf(item);
    }
  }
  return objects;
}

}  // namespace

bool staysWithin(const Footprint& footprint, const WorldFacts& facts,
                 const RevisionStore& revisions, const State& before, const State& after) {
  const auto ofRevision = [&](RevisionId id) {
    return facts.of(RevisionStore::originalObjectId(revisions.objectIdOf(id)));
  };
  const auto ofPod = [&](const auto& item) { return facts.of(item.pod); };
  const auto inSet = [&](ObjectSetId State::* set) {
    return differing(revisions.contents(before.*set), revisions.contents(after.*set), ofRevision);
  };
  const auto markersOf = [](const State& state) {
    SmallVector<RevisionId> pods;
    for (const InFlightItem& item : state.queue.inFlightEvents) {
      if (item.isMarker()) pods.push_back(item.after);
    }
    return pods;
  };
  const ObjectMask replaced =
      differing(before.queue.entries, after.queue.entries, ofPod, &QueuedPodInfo::pod);
  // An echo counts as no write (see StepFootprints::isEcho).
  const auto withoutEcho = [&](RevisionId pod) {
    return revisions.edit(pod, Edit::ClearScheduledCondition);
  };
  Footprint changed;
  changed.write(Part::Api, inSet(&State::api))
      .write(Part::Lister, differing(revisions.contents(before.podLister),
                                     revisions.contents(after.podLister), ofRevision, withoutEcho))
      .write(Part::PluginView, inSet(&State::listers))
      .write(Part::Cache, inSet(&State::cache))
      .write(Part::Assumed,
             differing(before.assumed, after.assumed, [&](ObjectId pod) { return facts.of(pod); }))
      .write(Part::InFlight, differing(markersOf(before), markersOf(after), ofRevision))
      .write(Part::Queue, replaced)
      .write(Part::Wakeup, ~replaced & differing(before.queue.entries, after.queue.entries, ofPod,
                                                 [](QueuedPodInfo entry) {
                                                   entry.nominatedNowhere = false;
                                                   return entry;
                                                 }))
      .write(Part::Nominator, differing(before.queue.nominations, after.queue.nominations, ofPod));
  return (footprint | changed) == footprint;
}

}  // namespace schedcheck
