// The usual objects of a cluster with volumes and devices, made to suit a claim. They are supplied
// for manifests that lack them, and derived changes create them.
#pragma once

#include "checker/changes/objects.hpp"

namespace schedcheck {

/// A class that provisions a volume once a pod has a node.
Object usualStorageClass(Symbol name);
/// A claim for 1Gi of the class.
Object usualVolumeClaim(const ObjectKey& name, Symbol storageClass);
/// A volume that the claim matches and that every node reaches.
Object volumeFor(const Object& claim, Symbol name);

/// A class that selects the devices of the driver of the same name.
Object usualDeviceClass(Symbol name);
/// A ResourceClaim or a ResourceClaimTemplate for one device of the class.
Object usualDeviceClaim(const ObjectKey& name, Symbol deviceClass);
/// Returns a pool of one slice on the node, with this many devices that the request selects.
/// `request` is the `exactly` of a claim's request.
Object sliceFor(const Value& request, const Object& deviceClass, Symbol node, std::int64_t devices,
                Symbol name);

/// The names of the PersistentVolumeClaims, the ResourceClaims and the ResourceClaimTemplates that
/// the pod's spec has.
std::vector<ObjectKey> claimsNamedBy(const Object& pod);
/// The `exactly` of each request of a ResourceClaim or a ResourceClaimTemplate.
std::vector<Value> deviceRequestsOf(const Object& claim);

}  // namespace schedcheck
