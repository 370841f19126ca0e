#include "checker/changes/dangling_references.hpp"

#include <functional>
#include <set>

#include "model/api/dependents.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using IsControlled = std::function<bool(const Object&)>;

bool isOwnedBy(const Object& claim, const Object& pod) {
  return std::ranges::any_of(
      claim.manifest["metadata"]["ownerReferences"].items(), [&](const Value& owner) {
        return owner["kind"] == "Pod" && owner["name"].symbol() == pod.name.name;
      });
}

/// Removes the claims that a controller would make again, and the statuses that name them.
void removeUnusedClaims(Objects& objects, const IsControlled& isControlled) {
  std::set<ObjectKey> unused;
  const auto isUnused = [&](const ObjectKey& name, const Object& pod) {
    const Object* claim = findObject(objects, name);
    return claim != nullptr && isControlled(*claim) && !claim->spec().has("volumeName") &&
           !claim->status().has("allocation") && isOwnedBy(*claim, pod) &&
           unused.insert(name).second;
  };
  for (Object& pod : objects) {
    if (!pod.isPending()) continue;
    for (const Value& volume : pod.spec()["volumes"].items()) {
      if (volume.has("ephemeral")) isUnused(ephemeralClaimOf(pod, volume), pod);
    }
    const Value& statuses = pod.status()["resourceClaimStatuses"];
    const std::vector<Value> kept = filterToVector(statuses.items(), [&](const Value& status) {
      return std::ranges::none_of(pod.spec()["resourceClaims"].items(), [&](const Value& entry) {
        const ObjectKey source{Kind::ResourceClaimTemplate, pod.name.ns,
                               entry["resourceClaimTemplateName"].symbol()};
        return entry["name"] == status["name"] && findObject(objects, source) != nullptr &&
               isUnused({Kind::ResourceClaim, pod.name.ns, status["resourceClaimName"].symbol()},
                        pod);
      });
    });
    if (kept.size() < statuses.size())
      pod = pod.with({"status", "resourceClaimStatuses"}, Value::listOrNull(kept));
  }
  std::erase_if(objects, [&](const Object& one) { return unused.contains(one.name); });
}

}  // namespace

void detachDanglingReferences(Objects& objects, const SchedulerSetup& setup) {
  const IsControlled isControlled = [&](const Object& object) {
    return object.is(Kind::ResourceClaim)
               ? setup.hasClaimController
               : setup.hasVolumeControllers &&
                     (object.is(Kind::PersistentVolume) || object.is(Kind::PersistentVolumeClaim));
  };
  if (std::ranges::none_of(objects, isControlled)) return;
  removeUnusedClaims(objects, isControlled);
  std::set<ObjectKey> names;
  for (const Object& object : objects) names.insert(object.name);
  for (Object& object : objects) {
    if (!isControlled(object)) continue;
    if (object.is(Kind::PersistentVolume) && object.spec()["claimRef"].has("uid") &&
        !names.contains(claimOf(object)))
      object = object.with({"spec", "claimRef", "uid"}, {});
    if (object.is(Kind::PersistentVolume)) continue;
    // The reference keeps its name and its UID, and becomes one to a kind that no controller knows.
    const auto detach = [&](const Path& path, Symbol field, Symbol pods, Symbol others) {
      const Value& references = object.manifest.at(path);
      if (references.isNull()) return;
      object = object.with(path, listOf(references.items(), [&](const Value& one) {
                             const bool isLeftOut =
                                 one[field].symbol() == pods &&
                                 !names.contains({Kind::Pod, object.name.ns, one["name"].symbol()});
                             return isLeftOut ? one.with({field}, others) : one;
                           }));
    };
    detach({"metadata", "ownerReferences"}, "kind", "Pod", "OmittedPod");
    detach({"status", "reservedFor"}, "resource", "pods", "omittedpods");
  }
}

}  // namespace schedcheck
