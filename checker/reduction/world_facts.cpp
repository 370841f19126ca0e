#include "checker/reduction/world_facts.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "model/api/dependents.hpp"
#include "model/api/host_ports.hpp"
#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck {

namespace {

/// Whether a plugin's cache of the kind may activate pods when it stores a change.
bool mayActivate(Kind kind, const SchedulerSetup& setup) {
  return std::ranges::any_of(setup.pluginCaches, [&](Kind cache) {
    return originalOf(cache) == kind && info(cache).cacheSource <= CacheSource::Listener &&
           setup.activatesFrom(cache);
  });
}

}  // namespace

WorldFacts::WorldFacts(PossibleWrites possible, const SchedulerSetup& setup,
                       const RevisionStore& revisions)
    : writes(std::move(possible)), revisions_(&revisions) {
  findPlugins(setup);
  assignBits(setup);
  const std::set<ObjectKey> changedNames(writes.changed.begin(), writes.changed.end());
  for (const RevisionId id : revisions.contents(revisions.everything())) {
    const Revision& object = revisions[id];
    const ObjectMask self = of(id);
    ObjectMask& others = object.is(Kind::Node) ? nodes : listed;
    (object.is(Kind::Pod) ? pods : others) |= self;
    if (std::ranges::count(setup.pluginCaches, object.name.kind, originalOf) > 0)
      inPluginCaches |= self;
    if (mayActivate(object.name.kind, setup)) activating |= self;
    if (kindsActedOn_.contains(object.name.kind)) actedOn |= self;
    if (isControlled(object, setup)) controlled |= self;
    if (object.is(Kind::Pod) && hasHostPorts(object)) withHostPorts |= self;
    if (revisions.firstOfName(object.objectId) != object.objectId) reused |= self;
    if (changedNames.contains(object.name)) changed |= self;
    if (std::ranges::count(writes.followedUp, object.name) > 0) followedUp |= self;
  }
  for (const RevisionId pod : writes.pendingPods) {
    pending |= of(pod);
    comparePriorities(pod);
  }
  followedUp |= controlled & pending;
  relisted = writes.relists ? reused : 0;
  recreated = reused & pending;
  // A release that sets nominatedNodeName before Permit or PreBind can nominate any pod.
  const bool announces = setup.release.has(Feature::NominatedNodeNameForExpectation) &&
                         (runsAt(ExtensionPoint::Permit) || runsAt(ExtensionPoint::PreBind));
  nominable = writes.nominates || announces ? pending : preemptors;
}

/// What an in-tree plugin applies to cannot change in a pod's life.
void WorldFacts::findPlugins(const SchedulerSetup& setup) {
  for (const Profile& profile : setup.profiles) {
    for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
      const Plugin& plugin = *profile.plugins[id];
      const auto applies = [&](RevisionId pod) { return plugin.appliesTo((*revisions_)[pod]); };
      if (!isTested(setup, plugin.name()) && std::ranges::none_of(writes.pendingPods, applies))
        continue;
      plugins.push_back(&plugin);
      kindsActedOn_.merge(kindsActedOn(plugin));
      for (std::size_t point = 0; point < points_.size(); ++point) {
        if (profile.runs(static_cast<PluginId>(id), static_cast<ExtensionPoint>(point)))
          points_.set(point);
      }
    }
  }
  // Any step that moves a pod can run PreEnqueue, and no footprint has its effects.
  const auto actsAtPreEnqueue = [](const Plugin* one) { return one->hasEffects(Hook::PreEnqueue); };
  hasOpaqueEffects = !setup.hosts.empty() || std::ranges::any_of(plugins, actsAtPreEnqueue) ||
                     kindsActedOn_.contains(Kind::Pod) || kindsActedOn_.contains(Kind::Node);
}

bool WorldFacts::isControlled(const Object& object, const SchedulerSetup& setup) {
  if (object.is(Kind::PersistentVolume) || object.is(Kind::PersistentVolumeClaim))
    return setup.hasVolumeControllers;
  return setup.hasClaimController &&
         (object.is(Kind::ResourceClaim) ||
          std::ranges::count(dependentsOf(object), Kind::ResourceClaim, &ObjectKey::kind) > 0);
}

/// The pending pods get the first bits, and the objects that can change the next. If there are too
/// few, the later objects share the upper half.
void WorldFacts::assignBits(const SchedulerSetup& setup) {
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
    if ((object.is(Kind::Pod) && (object.priority < highest || object.preempted)) ||
        kindsActedOn_.contains(object.name.kind) || isControlled(object, setup))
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
