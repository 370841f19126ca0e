// The PV controller (pkg/controller/volume/persistentvolume), an external provisioner, the
// ephemeral-volume controller and the two protection controllers.
//
// Upstream writes an object's spec and then its phase. Here those are one write, so a volume and
// its claim are bound in two.
#include <algorithm>
#include <set>

#include "model/api/dependents.hpp"
#include "model/data/json.hpp"
#include "reference/controllers/controllers.hpp"

namespace schedcheck {
namespace {

constexpr const char* pvController = "PV controller";
constexpr const char* selectedNode = "volume.kubernetes.io/selected-node";
constexpr const char* bindCompleted = "pv.kubernetes.io/bind-completed";
constexpr const char* provisionedBy = "pv.kubernetes.io/provisioned-by";

const Value& annotationsOf(const Object& object) {
  return object.manifest["metadata"]["annotations"];
}

Change updateTo(const Object& before, const Object& after) {
  return Change::patch(before.name, mergePatch(before.manifest, after.manifest));
}

Object inPhase(const Object& object, Symbol phase) {
  return object.with({"status", "phase"}, phase);
}

Object boundTo(const Object& claim, const Object& volume) {
  const Value reference = Value::record({{"apiVersion", "v1"},
                                         {"kind", "PersistentVolumeClaim"},
                                         {"namespace", claim.name.ns},
                                         {"name", claim.name.name},
                                         {"uid", claim.manifest["metadata"]["uid"]}});
  return inPhase(volume.with({"spec", "claimRef"}, reference), "Bound");
}

Number sizeOf(const Object& object) {
  const Value& spec = object.spec();
  return (spec.has("capacity") ? spec["capacity"] : spec["resources"]["requests"])["storage"]
      .number();
}

/// What FindMatchingVolume asks of every volume, even of one that is reserved for the claim.
bool suffices(const Object& volume, const Object& claim) {
  const auto isBlock = [](const Object& one) { return one.spec()["volumeMode"].text() == "Block"; };
  const auto offers = [&](const Value& mode) {
    return std::ranges::count(volume.spec()["accessModes"].items(), mode) > 0;
  };
  return sizeOf(volume) >= sizeOf(claim) && isBlock(volume) == isBlock(claim) &&
         volume.spec()["volumeAttributesClassName"] == claim.spec()["volumeAttributesClassName"] &&
         !isBeingDeleted(volume) &&
         std::ranges::all_of(claim.spec()["accessModes"].items(), offers);
}

class VolumeControllers {
 public:
  explicit VolumeControllers(StoredCluster& view) : view_(view) {
    for (const Object* volume : view.all(Kind::PersistentVolume)) {
      if (volume->spec().has("claimRef")) {
        reserved_.emplace(claimOf(*volume), volume);
      } else {
        free_.push_back(volume);
      }
    }
  }

  void run() {
    for (const Object* pod : view_.all(Kind::Pod)) {
      if (pod->isPending() && !pod->terminating) createEphemeralClaims(*pod);
    }
    for (const Object* claim : view_.all(Kind::PersistentVolumeClaim)) {
      if (isBeingDeleted(*claim) && !isInUse(*claim))
        view_.removeFinalizer("PVC protection", *claim, "kubernetes.io/pvc-protection");
      if (!claim->spec().has("volumeName") || !annotationsOf(*claim).has(bindCompleted))
        syncUnboundClaim(*claim);
    }
    for (const Object* volume : view_.all(Kind::PersistentVolume)) syncVolume(*volume);
  }

 private:
  void createEphemeralClaims(const Object& pod) {
    for (const Value& volume : pod.spec()["volumes"].items()) {
      const ObjectKey name = ephemeralClaimOf(pod, volume);
      if (!volume.has("ephemeral") || view_.find(name) != nullptr) continue;
      view_.write("ephemeral-volume controller",
                  Change::create(ownedBy(
                      pod, ephemeralClaim(pod, volume,
                                          defaultStorageClass(view_.all(Kind::StorageClass))))));
    }
  }

  bool isInUse(const Object& claim) const {
    return std::ranges::any_of(view_.all(Kind::Pod), [&](const Object* pod) {
      return !pod->node.empty() && pod->name.ns == claim.name.ns &&
             std::ranges::any_of(pod->spec()["volumes"].items(), [&](const Value& volume) {
               return volume["persistentVolumeClaim"]["claimName"].symbol() == claim.name.name ||
                      (volume.has("ephemeral") && ephemeralClaimOf(*pod, volume) == claim.name);
             });
    });
  }

  bool isReservedFor(const Object& claim, const Object& volume) const {
    return claimOf(volume) == claim.name &&
           !view_.isGone(claim.name, volume.spec()["claimRef"]["uid"]);
  }

  /// A claim that waits for its first consumer takes only a volume that is reserved for it.
  const Object* volumeFor(const Object& claim, bool isDelayed) const {
    if (claim.spec().has("volumeName")) {
      const Object* named =
          view_.find({Kind::PersistentVolume, {}, claim.spec()["volumeName"].symbol()});
      const bool isUsable =
          named != nullptr &&
          (named->spec().has("claimRef")
               ? isReservedFor(claim, *named)
               : suffices(*named, claim) && storageClassOf(*named) == storageClassOf(claim));
      return isUsable ? named : nullptr;
    }
    for (auto [at, end] = reserved_.equal_range(claim.name); at != end; ++at) {
      if (isReservedFor(claim, *at->second) && suffices(*at->second, claim)) return at->second;
    }
    const Object* smallest = nullptr;
    for (const Object* volume : isDelayed ? std::span<const Object* const>() : free_) {
      if (suffices(*volume, claim) && storageClassOf(*volume) == storageClassOf(claim) &&
          volume->status()["phase"].text() == "Available" &&
          (!claim.spec().has("selector") || selects(claim.spec()["selector"], volume->labels())) &&
          (smallest == nullptr || sizeOf(*volume) < sizeOf(*smallest)))
        smallest = volume;
    }
    return smallest;
  }

  void syncUnboundClaim(const Object& claim) {
    const Object* defaultClass = defaultStorageClass(view_.all(Kind::StorageClass));
    if (defaultClass != nullptr && storageClassOf(claim).empty() &&
        !claim.spec().has("storageClassName") && !claim.spec().has("volumeName")) {
      return view_.write(pvController, updateTo(claim, claim.with({"spec", "storageClassName"},
                                                                  defaultClass->name.name)));
    }
    const Object* storageClass = view_.find({Kind::StorageClass, {}, storageClassOf(claim)});
    const bool isDelayed =
        storageClass != nullptr &&
        storageClass->manifest["volumeBindingMode"].text() == "WaitForFirstConsumer";
    if (const Object* volume = volumeFor(claim, isDelayed)) {
      const bool isBound =
          volume->status()["phase"].text() == "Bound" &&
          (volume->spec()["claimRef"].has("uid") || !claim.manifest["metadata"].has("uid"));
      if (!isBound) return view_.write(pvController, updateTo(*volume, boundTo(claim, *volume)));
      const Object bound = claim.with({"spec", "volumeName"}, volume->name.name)
                               .with({"metadata", "annotations", bindCompleted}, "yes");
      return view_.write(pvController, updateTo(claim, inPhase(bound, "Bound")));
    }
    if (storageClass != nullptr && !claim.spec().has("volumeName") &&
        storageClass->manifest["provisioner"].text() != "kubernetes.io/no-provisioner")
      provision(claim, *storageClass, isDelayed);
  }

  /// A provisioner that gives up on the selected node takes it off the claim, which lets the
  /// scheduler choose again.
  void provision(const Object& claim, const Object& storageClass, bool isDelayed) {
    if (!isDelayed) {
      return view_.write("provisioner",
                         Change::create(provisionedVolume(claim, storageClass, nullptr, nullptr)));
    }
    const Symbol name = annotationsOf(claim)[selectedNode].symbol();
    if (name.empty()) return;
    const Change givesUp = Change::patch(
        claim.name,
        Value::map(
            {{"metadata", Value::map({{"annotations", Value::map({{selectedNode, {}}})}})}}));
    const Object* node = view_.find({Kind::Node, {}, name});
    if (node == nullptr) return view_.write("provisioner", givesUp);
    view_.write("provisioner",
                Change::create(provisionedVolume(claim, storageClass, node,
                                                 view_.find({Kind::CSINode, {}, name}))),
                givesUp);
  }

  void syncVolume(const Object& volume) {
    const Value& uid = volume.spec()["claimRef"]["uid"];
    const std::string& phase = volume.status()["phase"].text();
    if (isBeingDeleted(volume) && phase != "Bound")
      view_.removeFinalizer("PV protection", volume, "kubernetes.io/pv-protection");
    if (!volume.spec().has("claimRef")) {
      view_.write(pvController, updateTo(volume, inPhase(volume, "Available")));
    } else if (!uid.isNull() && view_.isGone(claimOf(volume), uid)) {
      const bool isDeleted = annotationsOf(volume).has(provisionedBy) && !isBeingDeleted(volume) &&
                             volume.spec()["persistentVolumeReclaimPolicy"].text() == "Delete";
      view_.write(pvController, isDeleted ? Change::terminate(volume.name)
                                          : updateTo(volume, inPhase(volume, "Released")));
    }
  }

  StoredCluster& view_;
  std::multimap<ObjectKey, const Object*> reserved_;
  std::vector<const Object*> free_;
};

/// The labels by which the driver tells where a volume is. Without a CSINode that says so, they are
/// those of the class's allowedTopologies, or else the zone.
std::set<Symbol> topologyKeys(const Object& storageClass, const Object* csiNode) {
  std::set<Symbol> keys;
  for (const Value& driver :
       csiNode == nullptr ? std::span<const Value>() : csiNode->spec()["drivers"].items()) {
    if (driver["name"] != storageClass.manifest["provisioner"]) continue;
    for (const Value& key : driver["topologyKeys"].items()) keys.insert(key.symbol());
    return keys;
  }
  for (const Value& term : storageClass.manifest["allowedTopologies"].items()) {
    for (const Value& one : term["matchLabelExpressions"].items()) keys.insert(one["key"].symbol());
  }
  return keys.empty() ? std::set<Symbol>{"topology.kubernetes.io/zone"} : keys;
}

}  // namespace

Symbol storageClassOf(const Object& object) {
  const Value& annotated = annotationsOf(object)["volume.beta.kubernetes.io/storage-class"];
  return (annotated.isNull() ? object.spec()["storageClassName"] : annotated).symbol();
}

const Object* defaultStorageClass(std::span<const Object* const> objects) {
  const auto last = std::ranges::find_if(objects.rbegin(), objects.rend(), [](const Object* one) {
    return one->is(Kind::StorageClass) &&
           (annotationsOf(*one)["storageclass.kubernetes.io/is-default-class"].text() == "true" ||
            annotationsOf(*one)["storageclass.beta.kubernetes.io/is-default-class"].text() ==
                "true");
  });
  return last == objects.rend() ? nullptr : *last;
}

Object ephemeralClaim(const Object& pod, const Value& volume, const Object* defaultClass) {
  const Value& source = volume["ephemeral"]["volumeClaimTemplate"];
  const Object claim = blankObject(ephemeralClaimOf(pod, volume))
                           .with({"metadata", "labels"}, source["metadata"]["labels"])
                           .with({"metadata", "annotations"}, source["metadata"]["annotations"])
                           .with({"spec"}, source["spec"]);
  Object read = parseObject(documentOf(pod.name.text(), claim.manifest), claim.name.kind);
  if (defaultClass == nullptr || source["spec"].has("storageClassName")) return read;
  return read.with({"spec", "storageClassName"}, defaultClass->name.name);
}

Object provisionedVolume(const Object& claim, const Object& storageClass, const Object* node,
                         const Object* csiNode) {
  const auto requirement = [](Symbol key, const Value& values) {
    return Value::map({{"key", key}, {"operator", "In"}, {"values", values}});
  };
  Value requirements;
  if (node != nullptr) {
    for (const Symbol key : topologyKeys(storageClass, csiNode)) {
      if (node->labels().has(key))
        requirements = requirements.appended(requirement(key, Value::list({node->labels()[key]})));
    }
  } else if (const Value& allowed = storageClass.manifest["allowedTopologies"];
             allowed.size() > 0) {
    for (const Value& one : allowed.items()[0]["matchLabelExpressions"].items()) {
      if (one["values"].size() > 0)
        requirements = requirements.appended(
            requirement(one["key"].symbol(), Value::list({one["values"].items()[0]})));
    }
  }
  const ObjectKey name = provisionedVolumeOf(claim.name);
  const Value& provisioner = storageClass.manifest["provisioner"];
  // The name of a CSI driver has no slash.
  const Value driver =
      provisioner.text().find('/') == std::string::npos ? provisioner : "provisioner.invalid";
  Object volume =
      blankObject(name)
          .with({"metadata", "annotations", provisionedBy}, provisioner)
          .with({"spec"},
                Value::record(
                    {{"storageClassName", storageClass.name.name},
                     {"persistentVolumeReclaimPolicy", "Delete"},
                     {"accessModes", claim.spec()["accessModes"]},
                     {"volumeMode", claim.spec()["volumeMode"]},
                     {"volumeAttributesClassName", claim.spec()["volumeAttributesClassName"]},
                     {"capacity", Value::map({{"storage", Value::quantity(std::max(
                                                              sizeOf(claim), Number::of(1)))}})},
                     {"csi", Value::map({{"driver", driver}, {"volumeHandle", name.name}})}}));
  if (!requirements.isNull()) {
    volume = volume.with({"spec", "nodeAffinity", "required", "nodeSelectorTerms"},
                         Value::list({Value::map({{"matchExpressions", requirements}})}));
  }
  return boundTo(claim, volume);
}

void runVolumeControllers(StoredCluster& view) {
  VolumeControllers(view).run();
}

}  // namespace schedcheck
