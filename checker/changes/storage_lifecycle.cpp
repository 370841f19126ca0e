// The changes that volumes and devices go through, and that no single flip of a condition finds: a
// whole new volume or slice, a claim that is deallocated, and a graceful deletion.
#include <ranges>

#include "checker/changes/lifecycle.hpp"
#include "checker/changes/provisional_names.hpp"
#include "checker/changes/storage_objects.hpp"
#include "model/api/dependents.hpp"
#include "reference/controllers/controllers.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

bool isControlledKind(Kind kind, const SchedulerSetup& setup) {
  if (kind == Kind::PersistentVolume || kind == Kind::PersistentVolumeClaim ||
      kind == Kind::StorageClass)
    return setup.hasVolumeControllers;
  return setup.hasClaimController && kind >= Kind::DeviceClass &&
         kind <= Kind::ResourceClaimTemplate;
}

class StorageChanges {
 public:
  explicit StorageChanges(const ChangeContext& context) : context_(context) {}

  std::vector<Change> run(const PluginReads& reads) {
    for (const Object* pod : context_.pendingPods()) addFor(*pod);
    for (const Object& object : context_.objects) {
      if (isControlledKind(object.name.kind, context_.setup) && reads.reads(object.name))
        addUpdatesOf(object);
    }
    return std::move(changes_);
  }

 private:
  const Object* find(const ObjectKey& name) const { return findObject(context_.objects, name); }

  Symbol someName(Kind kind) const {
    const auto one = std::ranges::find_if(context_.objects,
                                          [&](const Object& object) { return object.is(kind); });
    return one == context_.objects.end() ? Symbol() : one->name.name;
  }

  void create(const Object& object) { changes_.push_back(Change::create(object)); }

  void update(const Object& object, const Path& path, const Value& value) {
    if (object.manifest.at(path) == value) return;
    Value merge = value;
    for (const Symbol step : path | std::views::reverse) merge = Value::map({{step, merge}});
    changes_.push_back(Change::patch(object.name, merge));
  }

  void addUpdatesOf(const Object& object) {
    if (mayTerminate(object.name.kind) && hasFinalizers(object) && !isBeingDeleted(object))
      changes_.push_back(Change::terminate(object.name));
    update(object, {"allowedTopologies"}, {});
    if (object.is(Kind::DeviceClass)) update(object, {"spec", "selectors"}, {});
    // An administrator frees a volume that is reserved or released, and a claim that no pod holds.
    if (object.status()["phase"] != "Bound") update(object, {"spec", "claimRef"}, {});
    if (!object.status().has("reservedFor")) update(object, {"status", "allocation"}, {});
    const Value& devices = object.spec()["devices"];
    if (!object.is(Kind::ResourceSlice) || devices.size() == 0) return;
    // A driver adds a device, or withdraws one.
    const auto items = devices.items();
    update(object, {"spec", "devices"}, devices.appended(items.back().with({"name"}, "added")));
    update(object, {"spec", "devices"}, Value::listOrNull({items.begin(), items.end() - 1}));
  }

  void addFor(const Object& pod) {
    const SchedulerSetup& setup = context_.setup;
    std::vector<ObjectKey> names = claimsNamedBy(pod);
    std::ranges::move(dependentsOf(pod), std::back_inserter(names));
    for (const ObjectKey& name : names) {
      const bool isVolume = name.kind == Kind::PersistentVolumeClaim;
      if (!(isVolume ? setup.hasVolumeControllers : setup.hasClaimController)) continue;
      const Object* claim = find(name);
      const Symbol someClass = someName(isVolume ? Kind::StorageClass : Kind::DeviceClass);
      if (claim != nullptr) {
        isVolume ? addVolumeFor(*claim) : addDevicesFor(*claim);
      } else if (!someClass.empty() && std::ranges::count(dependentsOf(pod), name) == 0) {
        create(isVolume ? usualVolumeClaim(name, someClass) : usualDeviceClaim(name, someClass));
      }
    }
    for (const Value& entry : pod.spec()["resourceClaims"].items()) {
      if (entry.has("resourceClaimTemplateName")) addAdoption(pod, entry);
    }
  }

  void addVolumeFor(const Object& claim) {
    const Symbol bound = claim.spec()["volumeName"].symbol();
    if (!bound.empty()) {
      if (find({Kind::PersistentVolume, {}, bound}) == nullptr) create(volumeFor(claim, bound));
      return;
    }
    const ObjectKey storageClass{Kind::StorageClass, {}, storageClassOf(claim)};
    if (!storageClass.name.empty() && find(storageClass) == nullptr)
      create(usualStorageClass(storageClass.name));
    create(withProvisionalName(volumeFor(claim, "new")));
  }

  void addDevicesFor(const Object& claim) {
    const std::vector<const Object*> nodes = context_.mutableNodes();
    if (claim.status().has("allocation") || nodes.empty()) return;
    for (const Value& request : deviceRequestsOf(claim)) {
      const Object usual = usualDeviceClass(request["deviceClassName"].symbol());
      const Object* deviceClass = find(usual.name);
      if (deviceClass == nullptr) create(blankObject(usual.name));
      create(withProvisionalName(
          sliceFor(request, deviceClass == nullptr ? usual : *deviceClass, nodes.front()->name.name,
                   std::max<std::int64_t>(request["count"].number().whole(), 1), "new")));
    }
  }

  /// A claim that has no owner can come to be the one that was generated for a pod, as when both
  /// are restored from a backup.
  void addAdoption(const Object& pod, const Value& entry) {
    if (!pod.manifest["metadata"].has("uid")) return;
    for (const Object& claim : context_.objects) {
      if (!claim.is(Kind::ResourceClaim) || claim.name.ns != pod.name.ns ||
          claim.manifest["metadata"].has("ownerReferences") || claim.status().has("allocation"))
        continue;
      const Value status =
          Value::map({{"name", entry["name"]}, {"resourceClaimName", claim.name.name}});
      changes_.push_back(Change::patch(
          pod.name, Value().with({"status", "resourceClaimStatuses"}, Value::list({status}))));
      changes_.push_back(updateBetween(claim, ownedBy(pod, claim)));
      return;
    }
  }

  const ChangeContext& context_;
  std::vector<Change> changes_;
};

}  // namespace

bool isLeftToControllers(const Change& change, const SchedulerSetup& setup) {
  const Kind kind = change.target.kind;
  const Path edited = change.edit ? change.edit->path : Path();
  if (kind == Kind::Pod) {
    return setup.hasClaimController && change.verb == Change::Verb::Patch &&
           (change.body["status"].has("resourceClaimStatuses") ||
            edited == Path{"status", "resourceClaimStatuses"});
  }
  if (change.verb == Change::Verb::Delete || !isControlledKind(kind, setup)) return false;
  // The labels of a volume are its administrator's.
  const Value& metadata = change.body["metadata"];
  return kind != Kind::PersistentVolume || change.verb != Change::Verb::Patch ||
         change.body.size() != 1 || metadata.size() != 1 || !metadata.has("labels");
}

std::vector<Change> deriveStorageChanges(const ChangeContext& context, const PluginReads& reads) {
  return StorageChanges(context).run(reads);
}

}  // namespace schedcheck
