#include "model/api_server/updates.hpp"

#include <algorithm>

#include "model/api_server/field_edit.hpp"
#include "model/api_server/resources.hpp"
#include "model/api_server/schema.hpp"

namespace schedcheck {
namespace {

using Refusal = std::optional<std::string>;

struct ImmutableField {
  const char* kind;
  Path path;
  /// The field may be set while it is absent, but not changed afterwards.
  bool isSetOnce = false;
  /// The default value, which an absent field is compared as.
  Value fallback = {};
};

std::vector<ImmutableField> listImmutableFields() {
  std::vector<ImmutableField> fields{
      {"Node", {"spec", "podCIDR"}, true},
      {"Node", {"spec", "podCIDRs"}, true},
      {"Node", {"spec", "providerID"}, true},
      {"PriorityClass", {"value"}},
      {"PriorityClass", {"preemptionPolicy"}, false, "PreemptLowerPriority"},
      {"StorageClass", {"provisioner"}},
      {"StorageClass", {"parameters"}},
      {"StorageClass", {"reclaimPolicy"}, false, "Delete"},
      {"StorageClass", {"volumeBindingMode"}, false, "Immediate"},
      {"PersistentVolume", {"spec", "volumeMode"}, false, "Filesystem"},
      {"PersistentVolume", {"spec", "nodeAffinity"}, true},
      {"PersistentVolumeClaim", {"spec", "accessModes"}},
      {"PersistentVolumeClaim", {"spec", "selector"}},
      {"PersistentVolumeClaim", {"spec", "dataSource"}},
      {"PersistentVolumeClaim", {"spec", "dataSourceRef"}},
      {"PersistentVolumeClaim", {"spec", "volumeMode"}, false, "Filesystem"},
      {"PersistentVolumeClaim", {"spec", "volumeName"}, true},
      {"PersistentVolumeClaim", {"spec", "storageClassName"}, true},
      {"PersistentVolumeClaim",
       {"metadata", "annotations", "volume.beta.kubernetes.io/storage-class"}},
      {"VolumeAttachment", {"spec"}},
      {"CSIDriver", {"spec", "attachRequired"}, false, true},
      {"CSIStorageCapacity", {"storageClassName"}},
      {"CSIStorageCapacity", {"nodeTopology"}},
      {"ResourceSlice", {"spec", "driver"}},
      {"ResourceSlice", {"spec", "pool", "name"}},
      {"ResourceSlice", {"spec", "nodeName"}},
      {"ResourceClaim", {"spec"}},
      {"ResourceClaimTemplate", {"spec"}},
      {"ReplicaSet", {"spec", "selector"}},
      {"StatefulSet", {"spec", "selector"}},
      {"StatefulSet", {"spec", "serviceName"}},
      {"StatefulSet", {"spec", "volumeClaimTemplates"}},
      {"StatefulSet", {"spec", "podManagementPolicy"}, false, "OrderedReady"}};
  for (const auto& [name, field] : apiStruct("PersistentVolumeSpec").fields) {
    const bool isSource =
        field.type->shape == ApiType::Shape::Struct && name != "claimRef" && name != "nodeAffinity";
    if (isSource) fields.push_back({"PersistentVolume", {"spec", name}});
  }
  return fields;
}

Refusal whyFieldCannotChange(const Object& before, const Object& after) {
  static const std::vector<ImmutableField> fields = listImmutableFields();
  const std::string& kind = info(before.name.kind).name;
  for (const auto& [itsKind, path, isSetOnce, fallback] : fields) {
    if (kind != itsKind) continue;
    const Value& old = before.manifest.at(path);
    const Value& now = after.manifest.at(path);
    if ((isSetOnce && old.isNull()) ||
        equalIgnoringEmpty(old.isNull() ? fallback : old, now.isNull() ? fallback : now))
      continue;
    return pathText(path) + " of a " + kind + " cannot change" +
           (isSetOnce ? " once it is set" : "");
  }
  return std::nullopt;
}

/// Checks the drivers of a CSINode. Whether a driver's volume count may change depends on the
/// release, so it is not checked here.
Refusal whyDriverCannotChange(const Value& before, const Value& after) {
  for (const Value& old : before["drivers"].items()) {
    for (const Value& now : after["drivers"].items()) {
      // A Scenario may leave out the fields that no plugin reads.
      const auto differs = [&](Symbol key) {
        return old.has(key) && now.has(key) && old[key] != now[key];
      };
      if (old["name"] == now["name"] && (differs("nodeID") || differs("topologyKeys")))
        return "the nodeID and the topologyKeys of a driver cannot change";
    }
  }
  return std::nullopt;
}

/// Returns whether every item of `part` is in `whole`, ignoring one field of the items.
bool isAmong(const Value& part, const Value& whole, Symbol ignored = {}) {
  return std::ranges::all_of(part.items(), [&](const Value& item) {
    return std::ranges::any_of(whole.items(), [&](const Value& other) {
      return item.with({ignored}, {}) == other.with({ignored}, {});
    });
  });
}

/// Returns the part of a pod's spec that no update may change.
Value immutablePart(Value spec, bool gated) {
  for (const char* field : {"tolerations", "schedulingGates", "activeDeadlineSeconds", "resources"})
    spec = spec.with({field}, {});
  for (const char* field : {"containers", "initContainers"}) {
    spec = spec.with({field}, listOf(spec[field].items(), [](const Value& container) {
                       return container.with({"image"}, {}).with({"resources"}, {});
                     }));
  }
  if (!gated) return spec;
  const Value affinity = spec["affinity"].with({"nodeAffinity"}, {});
  return spec.with({"nodeSelector"}, {})
      .with({"affinity"}, affinity.size() > 0 ? affinity : Value());
}

/// Returns whether the new term only appends requirements to the old one. An empty term matches no
/// node, so adding a requirement to it would widen it.
bool narrowsTerm(const Value& old, const Value& now) {
  const auto continues = [&](Symbol list) {
    return now[list].size() >= old[list].size() &&
           std::ranges::equal(old[list].items(), now[list].items().first(old[list].size()));
  };
  return continues("matchExpressions") && continues("matchFields") &&
         (old.size() > 0 || now.size() == 0);
}

/// Checks that the update only narrows the nodes that a gated pod can run on.
Refusal whyNotNarrowed(const Object& before, const Object& after) {
  for (const auto& [key, value] : before.spec()["nodeSelector"].entries()) {
    if (after.spec()["nodeSelector"][key] != value)
      return "the nodeSelector of a gated pod can only be added to";
  }

  const auto old = before.manifest.at(nodeAffinityTermsPath()).items();
  if (old.empty() ||
      std::ranges::equal(old, after.manifest.at(nodeAffinityTermsPath()).items(), narrowsTerm))
    return std::nullopt;
  return "the node affinity of a gated pod can only get more requirements in each of its terms";
}

Refusal whyContainerCannotResize(const Value& before, const Value& after) {
  for (const Symbol side : {"requests", "limits"}) {
    const Value changes = mergePatch(before[side], after[side]);
    for (const auto& [name, amount] : changes.entries()) {
      if (name != "cpu" && name != "memory") return "only cpu and memory can be resized";
      if (amount.isNull()) return "a resize cannot remove a request or a limit";
    }
  }
  return std::nullopt;
}

Refusal whyNoResize(const Object& before, const Object& after) {
  if (before.manifest["metadata"]["annotations"].has("kubernetes.io/config.mirror") ||
      before.spec()["os"]["name"].text() == "windows")
    return "a mirror pod or a Windows pod cannot be resized";
  for (const Symbol list : {"containers", "initContainers"}) {
    for (std::size_t i = 0; i < before.spec()[list].size(); ++i) {
      if (auto cause = whyContainerCannotResize(before.spec()[list].items()[i]["resources"],
                                                after.spec()[list].items()[i]["resources"]))
        return cause;
    }
  }
  if (auto cause = whyContainerCannotResize(before.spec()["resources"], after.spec()["resources"]))
    return cause;
  const std::string old = qosClassOf(before.spec());
  if (const std::string now = qosClassOf(after.spec()); old != now)
    return "a resize cannot change the QoS class from " + old + " to " + now;
  return std::nullopt;
}

bool removesAnImage(const Value& before, const Value& after) {
  const auto keepsImage = [](const Value& old, const Value& now) {
    return !old.has("image") || now.has("image");
  };
  return std::ranges::any_of(Path{"containers", "initContainers"}, [&](Symbol list) {
    return !std::ranges::equal(before[list].items(), after[list].items(), keepsImage);
  });
}

Refusal whyPodCannotChange(const Object& before, const Object& after) {
  const Value& old = before.spec();
  const Value& now = after.spec();
  if (before.terminating != after.terminating) return "only deleting sets a deletion timestamp";
  if (before.finished && !after.finished) return "a finished pod cannot start again";
  if (old == now) return std::nullopt;
  if (!isAmong(old["tolerations"], now["tolerations"], "tolerationSeconds"))
    return "tolerations can only be added";
  if (!isAmong(now["schedulingGates"], old["schedulingGates"]))
    return "scheduling gates can only be removed";
  if (old.has("activeDeadlineSeconds") && !now.has("activeDeadlineSeconds"))
    return "activeDeadlineSeconds cannot be removed";
  const bool gated = old.has("schedulingGates");
  const Value patch = mergePatch(immutablePart(old, gated), immutablePart(now, gated));
  if (patch.size() > 0) return "spec." + patch.keys()[0].text() + " of a pod cannot change";
  if (auto cause = whyNotNarrowed(before, after)) return cause;
  // The subresource takes only the resources, so the patch of a resize need not repeat the images.
  if (isResize(before, after)) return whyNoResize(before, after);
  return removesAnImage(old, now) ? Refusal("an image cannot be removed") : std::nullopt;
}

}  // namespace

std::optional<std::string> whyImmutable(const Object& before, const Object& after) {
  if (before.name != after.name ||
      before.manifest["metadata"]["uid"] != after.manifest["metadata"]["uid"]) {
    return "an object's kind, name, namespace and UID cannot change";
  }
  if (isBeingDeleted(before) &&
      !isAmong(after.manifest["metadata"]["finalizers"], before.manifest["metadata"]["finalizers"]))
    return "an object that is being deleted cannot get a finalizer";
  if (before.is(Kind::Pod)) return whyPodCannotChange(before, after);
  const auto features = after.status()["declaredFeatures"].items();
  if (std::ranges::adjacent_find(features, std::greater_equal{}, &Value::text) != features.end())
    return "declaredFeatures must be sorted, and have no duplicates";
  if (before.is(Kind::CSINode)) return whyDriverCannotChange(before.spec(), after.spec());
  if (before.is(Kind::PersistentVolumeClaim) && !before.spec().has("volumeName") &&
      !equalIgnoringEmpty(before.spec()["resources"], after.spec()["resources"]))
    return "only a bound claim can be resized";
  if (before.is(Kind::PersistentVolumeClaim) && !before.spec().has("volumeName") &&
      before.spec()["volumeAttributesClassName"] != after.spec()["volumeAttributesClassName"])
    return "only a bound claim can get another volumeAttributesClassName";
  if (before.is(Kind::ResourceClaim)) {
    const Value& now = after.status()["allocation"];
    if (before.status().has("allocation") && !now.isNull() && before.status()["allocation"] != now)
      return "the allocation of a claim can only be cleared";
    if (now.isNull() && after.status().has("reservedFor"))
      return "a claim without an allocation cannot be reserved";
  }
  return whyFieldCannotChange(before, after);
}

bool isResize(const Object& before, const Object& after) {
  const auto isSame = [](const Value& old, const Value& now) {
    return std::ranges::all_of(Path{"requests", "limits"}, [&](Symbol side) {
      return mergePatch(old["resources"][side], now["resources"][side]).size() == 0;
    });
  };
  return !isSame(before.spec(), after.spec()) ||
         std::ranges::any_of(Path{"containers", "initContainers"}, [&](Symbol list) {
           return !std::ranges::equal(before.spec()[list].items(), after.spec()[list].items(),
                                      isSame);
         });
}

}  // namespace schedcheck
