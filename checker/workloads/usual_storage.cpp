#include "checker/workloads/usual_storage.hpp"

#include "checker/changes/settling.hpp"
#include "checker/changes/storage_objects.hpp"
#include "model/api/dependents.hpp"
#include "reference/controllers/controllers.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// A supplied slice has enough devices for all pods, up to this many or what one request needs.
constexpr std::int64_t usualDevicesPerNode = 8;

class Supplier {
 public:
  Supplier(World& world, const SchedulerSetup& setup) : world_(world), setup_(setup) {
    for (const Object& object : world.objects) {
      names_.insert(object.name);
      if (!world.generated.contains(object.name)) givenKinds_.insert(object.name.kind);
      if (awaitsScheduling(object, setup)) pods_.push_back(object);
      if (object.is(Kind::PersistentVolume)) classesOfVolumes_.insert(storageClassOf(object));
    }
  }

  void addClaims() {
    for (const Object& pod : pods_) {
      for (const ObjectKey& name : claimsNamedBy(pod)) {
        const bool isVolume = name.kind == Kind::PersistentVolumeClaim;
        if (!(isVolume ? setup_.hasVolumeControllers : setup_.hasClaimController)) continue;
        supply(isVolume ? usualVolumeClaim(name, {}) : usualDeviceClaim(name, "gpu.example.com"));
      }
    }
  }

  void addStorageClasses() {
    std::set<Symbol> wanted;
    const bool needsDefault = defaultStorageClass(pointersTo(world_.objects)) == nullptr &&
                              !(world_.isDump && givenKinds_.contains(Kind::StorageClass));
    for (const Object& claim : usedClaims(Kind::PersistentVolumeClaim)) {
      if (claim.spec().has("volumeName")) {
        supply(volumeFor(claim, claim.spec()["volumeName"].symbol()));
      } else if (!storageClassOf(claim).empty() || (namesNoClass(claim) && needsDefault)) {
        wanted.insert(storageClassOf(claim));
      }
      if (world_.isDump && !claim.spec().has("volumeName")) requireSourcesOfVolume(claim);
    }
    // Volumes of the input can be bound to the claims of their class, even if that does not exist.
    for (const Symbol name : wanted) {
      if (classesOfVolumes_.contains(name) && (name.empty() || !world_.isDump)) continue;
      supply(!name.empty() ? usualStorageClass(name)
                           : usualStorageClass("cluster-default")
                                 .with({"metadata", "annotations",
                                        "storageclass.kubernetes.io/is-default-class"},
                                       "true"));
    }
  }

  void addDeviceClasses() {
    for (const auto& [request, count] : deviceRequests())
      supply(usualDeviceClass(request["deviceClassName"].symbol()));
  }

  void addSlices() {
    if (givenKinds_.contains(Kind::ResourceSlice)) return;
    const Objects nodes =
        filterToVector(world_.objects, [](const Object& one) { return one.is(Kind::Node); });
    int number = 0;
    for (const auto& [request, count] : deviceRequests()) {
      const Object* found =
          findObject(world_.objects, {Kind::DeviceClass, {}, request["deviceClassName"].symbol()});
      if (found == nullptr) continue;
      const Object deviceClass = *found;
      const std::int64_t each = std::clamp<std::int64_t>(request["count"].number().whole(), 1, 32);
      const std::string suffix = "-devices-" + std::to_string(++number);
      for (const Object& node : nodes) {
        supply(sliceFor(request, deviceClass, node.name.name,
                        std::max(each, std::min(each * count, usualDevicesPerNode)),
                        node.name.name.text() + suffix));
      }
    }
  }

  Limitations limitations() const {
    Limitations all;
    if (!supplied_.empty()) all.push_back({Limitation::Kind::SuppliedStorage, "", supplied_});
    if (!missing_.empty()) all.push_back({Limitation::Kind::DumpLacksKinds, "", missing_});
    return all;
  }

 private:
  static bool namesNoClass(const Object& claim) {
    return storageClassOf(claim).empty() && !claim.spec().has("storageClassName");
  }

  /// An unbound claim needs a volume that exists, unless its class provisions one. A driver that
  /// tracks capacity does so only where it reports some.
  void requireSourcesOfVolume(const Object& claim) {
    const Object* storageClass =
        namesNoClass(claim)
            ? defaultStorageClass(pointersTo(world_.objects))
            : findObject(world_.objects, {Kind::StorageClass, {}, storageClassOf(claim)});
    const Symbol provisioner =
        storageClass == nullptr ? Symbol() : storageClass->manifest["provisioner"].symbol();
    if (provisioner.empty() || provisioner == "kubernetes.io/no-provisioner")
      supply(blankObject({Kind::PersistentVolume, {}, "any"}));
    const Object* driver = findObject(world_.objects, {Kind::CSIDriver, {}, provisioner});
    if (driver != nullptr && driver->spec()["storageCapacity"].truth())
      supply(blankObject({Kind::CSIStorageCapacity, "default", "any"}));
  }

  /// Adds the object if it is missing. Of a kind that the input has, only classes are added.
  void supply(const Object& object) {
    const Kind kind = object.name.kind;
    const bool isClass = kind == Kind::StorageClass || kind == Kind::DeviceClass;
    if (givenKinds_.contains(kind) && (world_.isDump || !isClass)) return;
    if (world_.isDump) return static_cast<void>(appendUnique(missing_, info(kind).name));
    if (!names_.insert(object.name).second) return;
    world_.objects.push_back(object);
    world_.generated.insert(object.name);
    supplied_.push_back(object.name.text());
  }

  /// The claims of the kind that the pending pods use, once for each pod. Templates count as
  /// ResourceClaims.
  Objects usedClaims(Kind kind) const {
    std::map<ObjectKey, const Object*> claims;
    for (const Object& object : world_.objects) {
      if (object.is(kind) ||
          (kind == Kind::ResourceClaim && object.is(Kind::ResourceClaimTemplate)))
        claims.emplace(object.name, &object);
    }
    Objects used;
    for (const Object& pod : pods_) {
      for (const ObjectKey& name : claimsNamedBy(pod)) {
        if (claims.contains(name)) used.push_back(*claims.at(name));
      }
      for (const Value& volume : pod.spec()["volumes"].items()) {
        if (kind != Kind::PersistentVolumeClaim || !volume.has("ephemeral")) continue;
        const auto made = claims.find(ephemeralClaimOf(pod, volume));
        used.push_back(made == claims.end() ? ephemeralClaim(pod, volume, nullptr) : *made->second);
      }
    }
    return used;
  }

  /// Each distinct request of the pending pods, and how often it is made.
  std::vector<std::pair<Value, std::int64_t>> deviceRequests() const {
    std::vector<std::pair<Value, std::int64_t>> requests;
    for (const Object& claim : usedClaims(Kind::ResourceClaim)) {
      for (const Value& request : deviceRequestsOf(claim)) {
        const auto same =
            std::ranges::find(requests, request, &std::pair<Value, std::int64_t>::first);
        ++(same == requests.end() ? requests.emplace_back(request, 0) : *same).second;
      }
    }
    return requests;
  }

  World& world_;
  const SchedulerSetup& setup_;
  Objects pods_;
  std::set<ObjectKey> names_;
  std::set<Kind> givenKinds_;
  std::set<Symbol> classesOfVolumes_;
  std::vector<std::string> supplied_;
  std::vector<std::string> missing_;
};

bool hasPodWithClaims(const World& world) {
  return !world.isWritten && std::ranges::any_of(world.objects, [](const Object& one) {
    return one.isPending() && !(claimsNamedBy(one).empty() && dependentsOf(one).empty());
  });
}

}  // namespace

Limitations supplyClaimsAndClasses(World& world, const SchedulerSetup& setup) {
  if (!hasPodWithClaims(world)) return {};
  Supplier supplier(world, setup);
  supplier.addClaims();
  if (setup.hasVolumeControllers) supplier.addStorageClasses();
  if (setup.hasClaimController) supplier.addDeviceClasses();
  return supplier.limitations();
}

/// In a dump, the claims of new pods are generated at once too, since the nodes of a slice are
/// chosen by what they ask for. Such a claim names its pod by a UID.
Limitations supplyDevicesAndSettle(World& world, const SchedulerSetup& setup) {
  if (!hasPodWithClaims(world)) return {};
  Supplier supplier(world, setup);
  if (setup.hasClaimController) supplier.addSlices();
  // A volume that is reserved for a claim can be deleted before the two are bound.
  std::set<ObjectKey> unsettled;
  for (const Object& volume : world.objects) {
    if (volume.is(Kind::PersistentVolume) && volume.spec().has("claimRef") &&
        volume.status()["phase"] != "Bound")
      unsettled.insert({volume.name, claimOf(volume)});
  }
  Objects later;
  Objects present;
  for (const Object& object : world.objects) {
    const bool needsUid = world.isDump && object.isPending() && !dependentsOf(object).empty() &&
                          !object.manifest["metadata"].has("uid");
    ((object.isPending() && !world.isDump) || unsettled.contains(object.name) ? later : present)
        .push_back(needsUid ? object.with({"metadata", "uid"}, "new-" + object.name.text())
                            : object);
  }
  world.objects = settled(std::move(present), setup);
  std::ranges::move(later, std::back_inserter(world.objects));
  return supplier.limitations();
}

}  // namespace schedcheck
