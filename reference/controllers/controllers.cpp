#include "reference/controllers/controllers.hpp"

#include <algorithm>

#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Deletes the claims whose controlling pod is gone (pkg/controller/garbagecollector).
void collectGarbage(StoredCluster& view, Kind kind) {
  for (const Object* claim : view.all(kind)) {
    for (const Value& owner : claim->manifest["metadata"]["ownerReferences"].items()) {
      if (owner["kind"].text() == "Pod" && owner["controller"].truth() &&
          view.isGone({Kind::Pod, claim->name.ns, owner["name"].symbol()}, owner["uid"]))
        view.write("garbage collector", Change::terminate(claim->name));
    }
  }
}

}  // namespace

StoredCluster::StoredCluster(std::span<const Object* const> all, bool cleansUp)
    : cleansUp_(cleansUp) {
  for (const Object* object : all) {
    byName_.emplace(object->name, object);
    byKind_[object->name.kind].push_back(object);
  }
}

const Object* StoredCluster::find(const ObjectKey& name) const {
  const auto at = byName_.find(name);
  return at == byName_.end() ? nullptr : at->second;
}

const std::vector<const Object*>& StoredCluster::all(Kind kind) const {
  static const std::vector<const Object*> none;
  const auto at = byKind_.find(kind);
  return at == byKind_.end() ? none : at->second;
}

bool StoredCluster::isGone(const ObjectKey& name, const Value& uid) const {
  const Object* object = find(name);
  if (object == nullptr) return cleansUp_;
  // A UID that the model has made up differs from any that an input gives for the same object.
  const Value& own = object->manifest["metadata"]["uid"];
  return !uid.isNull() && uid != own && uid.text().starts_with('#') == own.text().starts_with('#');
}

void StoredCluster::write(Symbol controller, Change change, std::optional<Change> failure) {
  const Object* before = find(change.target);
  const auto [after, refusal] = applyChange(change, before);
  const auto isOfIt = [&](const ControllerChange& one) {
    return one.change.target == change.target;
  };
  if (!refusal.empty() || (after && before != nullptr && after->manifest == before->manifest) ||
      std::ranges::any_of(writes, isOfIt))
    return;
  writes.push_back({controller, std::move(change), std::move(failure)});
}

void StoredCluster::removeFinalizer(Symbol controller, const Object& object, Symbol finalizer) {
  const Value others = Value::listOrNull(
      filterToVector(object.manifest["metadata"]["finalizers"].items(),
                     [&](const Value& one) { return one.symbol() != finalizer; }));
  write(
      controller,
      Change::patch(object.name, Value::map({{"metadata", Value::map({{"finalizers", others}})}})));
}

Object ownedBy(const Object& pod, const Object& object) {
  const Value owner = Value::record({{"apiVersion", "v1"},
                                     {"kind", "Pod"},
                                     {"name", pod.name.name},
                                     {"uid", pod.manifest["metadata"]["uid"]},
                                     {"controller", true}});
  return object.with({"metadata", "ownerReferences"}, Value::list({owner}));
}

bool hasFinalizer(const Object& object, Symbol finalizer) {
  return std::ranges::count(object.manifest["metadata"]["finalizers"].items(), Value(finalizer)) >
         0;
}

std::vector<ControllerChange> Controllers::writesFor(std::span<const Object* const> objects) const {
  StoredCluster view(objects, cleanUp);
  if (forVolumes) {
    collectGarbage(view, Kind::PersistentVolumeClaim);
    runVolumeControllers(view);
  }
  if (forClaims) {
    runClaimController(view);
    collectGarbage(view, Kind::ResourceClaim);
  }
  return std::move(view.writes);
}

}  // namespace schedcheck
