#include "checker/slicing/referenced_objects.hpp"

#include <algorithm>
#include <cassert>
#include <ranges>

#include "checker/changes/plugin_reads.hpp"
#include "checker/changes/settling.hpp"
#include "checker/changes/storage_objects.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/dependents.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t maxMutablePerKind = 3;

bool guards(const Object& budget, const Object& pod) {
  return !pod.node.empty() && pod.name.ns == budget.name.ns &&
         selects(budget.spec()["selector"], pod.labels());
}

/// A pool of devices, by its driver and its name.
using Pool = std::pair<Symbol, Symbol>;

Pool poolOf(const Object& slice) {
  return {slice.spec()["driver"].symbol(), slice.spec()["pool"]["name"].symbol()};
}

std::set<Pool> poolsOn(const std::set<Symbol>& nodes, const std::vector<const Object*>& objects) {
  std::set<Pool> pools;
  for (const Object* slice : objects) {
    if (slice->is(Kind::ResourceSlice) &&
        (!slice->spec().has("nodeName") || nodes.contains(slice->spec()["nodeName"].symbol())))
      pools.insert(poolOf(*slice));
  }
  return pools;
}

/// Plugins list all volumes, ResourceSlices and ResourceClaims. This is true for a volume of a
/// claim that no plugin reads, and for what has no device in the pools.
bool isOutOfReach(const Object& object, const std::set<Pool>& pools, const PluginReads& reads) {
  if (object.is(Kind::ResourceSlice)) return !pools.contains(poolOf(object));
  if (object.is(Kind::ResourceClaim)) {
    return std::ranges::none_of(
        object.status()["allocation"]["devices"]["results"].items(), [&](const Value& one) {
          return pools.contains({one["driver"].symbol(), one["pool"].symbol()});
        });
  }
  return object.is(Kind::PersistentVolume) && object.spec().has("claimRef") &&
         !reads.lookedUp.contains(claimOf(object));
}

}  // namespace

void addReferencedObjects(Slice& slice, const std::vector<const Object*>& others,
                          const SchedulerSetup& setup, const search::Limits& limits) {
  const std::vector<Object> own = slice.objects;
  const Object& pod = own.back();
  assert(pod.isPending());
  std::set<Symbol> spaces;
  std::set<Symbol> nodes;
  for (const Object& object : own) {
    if (object.is(Kind::Node)) nodes.insert(object.name.name);
    spaces.insert(object.name.ns);
  }
  // One other namespace that the pod's affinity terms select is kept, so that a change can create a
  // matching pod there.
  const auto selected = std::ranges::find_if(others, [&](const Object* one) {
    return one->is(Kind::Namespace) && one->name.name != pod.name.ns && selectsNamespace(pod, *one);
  });
  if (selected != others.end()) spaces.insert((*selected)->name.name);
  Objects all = own;
  const auto isInReach = [&](const Object* object) {
    return !object->is(Kind::Namespace) || spaces.contains(object->name.name);
  };
  for (const Object* object : others | std::views::filter(isInReach)) all.push_back(*object);
  const PluginReads reads = readsOfAllPlugins(setup, withGeneratedClaims(all, setup), limits);
  const std::set<Pool> pools = poolsOn(nodes, others);
  const auto matters = [&](const Object& object) {
    if (object.is(Kind::Namespace)) return spaces.contains(object.name.name);
    if (object.is(Kind::VolumeAttachment) && !nodes.contains(object.spec()["nodeName"].symbol()))
      return false;
    if (object.is(Kind::PodDisruptionBudget)) {
      return std::ranges::any_of(own, [&](const Object& other) {
        return other.priority < pod.priority && guards(object, other);
      });
    }
    if (object.is(Kind::ResourceClaimTemplate))
      return std::ranges::count(claimsNamedBy(pod), object.name) > 0;
    if (!reads.lookedUp.contains(object.name) && isOutOfReach(object, pools, reads)) return false;
    // An out-of-process plugin may read any custom resource.
    return reads.reads(object.name) || (setup.hasOutOfProcessPlugin && isCustom(object.name.kind));
  };
  std::vector<const Object*> kept;
  std::ranges::copy_if(others, std::back_inserter(kept),
                       [&](const Object* object) { return matters(*object); });
  std::ranges::stable_partition(kept, [&](const Object* object) {
    return (selected != others.end() && object == *selected) ||
           (object->is(Kind::Namespace) ? object->name.name : object->name.ns) == pod.name.ns;
  });
  std::map<Kind, std::size_t> counts;
  for (const Object* object : kept) {
    slice.objects.push_back(*object);
    if (++counts[object->name.kind] > maxMutablePerKind) slice.frozen.insert(object->name);
  }
}

}  // namespace schedcheck
