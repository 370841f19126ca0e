// The names of the objects that controllers create for a pod or for a PersistentVolumeClaim. Where
// a real controller makes a name up, the model's is derived from that of the owner.
#pragma once

#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// The PersistentVolumeClaim of an ephemeral volume.
ObjectKey ephemeralClaimOf(const Object& pod, const Value& volume);
/// The ResourceClaim for an entry of spec.resourceClaims that names a template.
ObjectKey generatedClaimOf(const Object& pod, const Value& entry);
ObjectKey provisionedVolumeOf(const ObjectKey& claim);
/// The claim that a PersistentVolume is bound to or reserved for. Its name is empty if there is
/// none.
ObjectKey claimOf(const Object& volume);

/// All objects that controllers may yet create for this one, apart from those for its dependents.
std::vector<ObjectKey> dependentsOf(const Object& object);

}  // namespace schedcheck
