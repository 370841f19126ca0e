#include "model/api/dependents.hpp"

namespace schedcheck {

ObjectKey ephemeralClaimOf(const Object& pod, const Value& volume) {
  return {Kind::PersistentVolumeClaim, pod.name.ns,
          pod.name.name.text() + "-" + volume["name"].text()};
}

ObjectKey generatedClaimOf(const Object& pod, const Value& entry) {
  return {Kind::ResourceClaim, pod.name.ns,
          pod.name.name.text() + "-" + entry["name"].text() + "-claim"};
}

ObjectKey provisionedVolumeOf(const ObjectKey& claim) {
  return {Kind::PersistentVolume, {}, "pvc-" + claim.ns.text() + "." + claim.name.text()};
}

ObjectKey claimOf(const Object& volume) {
  const Value& reference = volume.spec()["claimRef"];
  return {Kind::PersistentVolumeClaim, reference["namespace"].symbol(), reference["name"].symbol()};
}

std::vector<ObjectKey> dependentsOf(const Object& object) {
  std::vector<ObjectKey> names;
  if (object.is(Kind::PersistentVolumeClaim) && !object.spec().has("volumeName"))
    names.push_back(provisionedVolumeOf(object.name));
  if (!object.isPending()) return names;
  for (const Value& volume : object.spec()["volumes"].items()) {
    if (volume.has("ephemeral")) names.push_back(ephemeralClaimOf(object, volume));
  }
  for (const Value& entry : object.spec()["resourceClaims"].items()) {
    if (entry.has("resourceClaimTemplateName")) names.push_back(generatedClaimOf(object, entry));
  }
  return names;
}

}  // namespace schedcheck
