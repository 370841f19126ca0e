// The controllers that pods with volumes or devices wait for. They are a pure function from the
// objects of a cluster to the writes that are due, so the reference and the harness for real
// schedulers run the same ones. Each reads the API server itself, and so never lags.
#pragma once

#include <map>
#include <span>

#include "model/api_server/change.hpp"

namespace schedcheck {

struct ControllerChange {
  Symbol controller;
  Change change;
  /// What the controller writes instead if it cannot do its work.
  std::optional<Change> failure = {};
};

struct Controllers {
  /// The PV controller, a provisioner for every StorageClass, the ephemeral-volume controller and
  /// the protection finalizers.
  bool forVolumes = true;
  /// The ResourceClaim controller.
  bool forClaims = true;
  /// Whether they clean up after an owner, a user or a claim that does not exist.
  bool cleanUp = true;

  bool areAny() const { return forVolumes || forClaims; }
  /// Returns the writes that are due, at most one for each object. The garbage collector's are
  /// among them.
  std::vector<ControllerChange> writesFor(std::span<const Object* const> objects) const;
};

/// The class of a PersistentVolumeClaim or a PersistentVolume. The beta annotation comes first.
Symbol storageClassOf(const Object& object);
/// The default StorageClass among the objects, or null.
const Object* defaultStorageClass(std::span<const Object* const> objects);

/// Returns the claim for an ephemeral volume of the pod, without its owner. `defaultClass` may be
/// null.
Object ephemeralClaim(const Object& pod, const Value& volume, const Object* defaultClass);
/// Returns the volume that a provisioner makes for the claim. `node` is null if the claim's class
/// binds immediately, and `csiNode` may be null.
Object provisionedVolume(const Object& claim, const Object& storageClass, const Object* node,
                         const Object* csiNode);

// What follows is for the files of this folder.

class StoredCluster {
 public:
  StoredCluster(std::span<const Object* const> all, bool cleansUp);

  const Object* find(const ObjectKey& name) const;
  const std::vector<const Object*>& all(Kind kind) const;
  /// Whether the object with this name and, if that is given, this UID has been deleted.
  bool isGone(const ObjectKey& name, const Value& uid) const;
  /// Adds a write, unless its object has one already or an API server would refuse it.
  void write(Symbol controller, Change change, std::optional<Change> failure = {});
  void removeFinalizer(Symbol controller, const Object& object, Symbol finalizer);

  std::vector<ControllerChange> writes;

 private:
  bool cleansUp_;
  std::map<ObjectKey, const Object*> byName_;
  std::map<Kind, std::vector<const Object*>> byKind_;
};

/// Returns the object with the pod as its controlling owner.
Object ownedBy(const Object& pod, const Object& object);
bool hasFinalizer(const Object& object, Symbol finalizer);

void runVolumeControllers(StoredCluster& view);
void runClaimController(StoredCluster& view);

}  // namespace schedcheck
