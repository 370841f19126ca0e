#include "checker/reduction/world_facts.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "model/api/host_ports.hpp"

namespace schedcheck {

WorldFacts::WorldFacts(PossibleWrites possible, const SchedulerSetup& setup,
                       const RevisionStore& revisions)
    : writes(std::move(possible)), revisions_(&revisions) {
  assignBits();
  const std::set<ObjectKey> changedNames(writes.changed.begin(), writes.changed.end());
  for (const RevisionId id : revisions.contents(revisions.everything())) {
    const Revision& object = revisions[id];
    const ObjectMask self = of(id);
    ObjectMask& others = object.is(Kind::Node) ? nodes : listed;
    (object.is(Kind::Pod) ? pods : others) |= self;
    if (std::ranges::count(setup.pluginCaches, object.name.kind, originalOf) > 0)
      inPluginCaches |= self;
    if (object.is(Kind::Pod) && hasHostPorts(object)) withHostPorts |= self;
    if (revisions.firstOfName(object.objectId) != object.objectId) reused |= self;
    if (changedNames.contains(object.name)) changed |= self;
    if (std::ranges::count(writes.followedUp, object.name) > 0) followedUp |= self;
  }
  for (const RevisionId pod : writes.pendingPods) {
    pending |= of(pod);
    comparePriorities(pod);
  }
  relisted = writes.relists ? reused : 0;
  recreated = reused & pending;
  // A release that sets nominatedNodeName before Permit or PreBind can nominate any pod.
  const bool announces =
      setup.release.has(Feature::NominatedNodeNameForExpectation) &&
      (setup.runsAt(ExtensionPoint::Permit) || setup.runsAt(ExtensionPoint::PreBind));
  nominable = writes.nominates || announces ? pending : preemptors;
}

/// The pending pods get the first bits, and the objects that can change the next. If there are too
/// few, the later objects share the upper half.
void WorldFacts::assignBits() {
  constexpr std::size_t width = 8 * sizeof(ObjectMask);
  const auto all = revisions_->contents(revisions_->everything());
  std::map<ObjectKey, ObjectMask> bits;
  const auto assign = [&](const ObjectKey& name) {
    const std::size_t count = bits.size();
    const ObjectMask bit = ObjectMask{1}
                           << (count < width ? count : width - 1 - (count % (width / 2)));
    if (bits.emplace(name, bit).second && count >= width) shared |= bit;
  };
  std::int64_t highest = std::numeric_limits<std::int64_t>::min();
  for (const RevisionId pod : writes.pendingPods) {
    assign((*revisions_)[pod].name);
    highest = std::max(highest, (*revisions_)[pod].priority);
  }
  std::ranges::for_each(writes.changed, assign);
  std::ranges::for_each(writes.followedUp, assign);
  for (const RevisionId id : all) {
    const Revision& object = (*revisions_)[id];
    if (object.is(Kind::Pod) && (object.priority < highest || object.preempted))
      assign(object.name);
  }
  // Nothing writes the remaining objects, so they need no bit.
  for (const RevisionId id : all) {
    const auto bit = bits.find((*revisions_)[id].name);
    objects_.push_back({bit == bits.end() ? 0 : bit->second});
  }
}

void WorldFacts::comparePriorities(RevisionId pod) {
  const Revision& own = (*revisions_)[pod];
  ObjectFacts& facts = objects_[toIndex(own.objectId)];
  for (const RevisionId other : revisions_->contents(revisions_->everything())) {
    const Revision& object = (*revisions_)[other];
    if (object.is(Kind::Pod) && object.priority < own.priority) facts.below |= of(other);
    if (object.isPending() && object.priority > own.priority) facts.above |= of(other);
  }
  victims |= facts.below;
  if (facts.below != 0) preemptors |= facts.self;
}

}  // namespace schedcheck
