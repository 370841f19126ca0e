#include "model/api_server/strict_validation.hpp"

#include <algorithm>
#include <set>

#include "model/api/pod_requests.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/change.hpp"
#include "model/api_server/rules.hpp"
#include "model/api_server/schema.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

bool distinctBy(const Value& list, const std::vector<Symbol>& fields) {
  std::set<std::string> seen;
  return std::ranges::all_of(list.items(), [&](const Value& item) {
    std::string identity;
    for (const Symbol field : fields) identity += compactJson(item[field]);
    return seen.insert(identity).second;
  });
}

bool isSurelyValidResources(const Value& resources) {
  const auto fine = [&](Symbol name) {
    const Value& request = resources["requests"][name];
    const Value& limit = resources["limits"][name];
    if (name == "cpu" || name == "memory" || name == "ephemeral-storage") {
      return limit.isNull() || request.number() <= limit.number();
    }
    const bool equalsLimit = !limit.isNull() && (request.isNull() || request == limit);
    if (isHugePages(name)) {
      const auto page = parseQuantity(name.text().substr(10));
      return equalsLimit && page && *page > Number{} &&
             limit.number().thousandths % page->thousandths == 0 &&
             (resources["requests"].has("cpu") || resources["requests"].has("memory"));
    }
    return equalsLimit && isExtendedResource(name) && limit.number().isWhole();
  };
  return std::ranges::all_of(resources["requests"].keys(), fine) &&
         std::ranges::all_of(resources["limits"].keys(), fine);
}

/// Returns whether no key of matchLabelKeys or mismatchLabelKeys is also in the term's selector.
bool usesOwnKeysOnce(const Value& term) {
  const auto fresh = [&](const Value& key) {
    const Value& selector = term["labelSelector"];
    return !selector.isNull() && !selector["matchLabels"].has(key.symbol()) &&
           std::ranges::none_of(selector["matchExpressions"].items(),
                                [&](const Value& other) { return other["key"] == key; });
  };
  return std::ranges::all_of(term["matchLabelKeys"].items(), fresh) &&
         std::ranges::all_of(term["mismatchLabelKeys"].items(), fresh);
}

/// Checks a field by its name, wherever in a manifest it stands.
bool isSurelyValidField(const std::string& field, const Value& value) {
  const auto every = [&](const auto& test) { return std::ranges::all_of(value.items(), test); };
  const auto labelValue = [](const Value& item) { return isLabelValue(item.text()); };
  const auto keyed = [&] {
    return std::ranges::all_of(value.keys(),
                               [](Symbol key) { return isQualifiedName(key.text()); });
  };
  if (field == "labels" || field == "matchLabels" || field == "nodeSelector") {
    return keyed() && every(labelValue);
  }
  if (field == "annotations") return keyed();
  if (field == "key" || field == "topologyKey") return isQualifiedName(value.text());
  if (field == "value") return labelValue(value);
  if (field == "values") return every(labelValue);
  if (field == "namespace") return isDnsLabel(value.text());
  if (field == "nodeName" || field == "schedulerName") return isDnsSubdomain(value.text());
  if (field == "resources") return isSurelyValidResources(value);
  if (field == "taints") return distinctBy(value, {"key", "effect"});
  if (field == "schedulingGates") return distinctBy(value, {"name"});
  if (field == "topologySpreadConstraints") {
    return distinctBy(value, {"topologyKey", "whenUnsatisfiable"});
  }
  if (field == "tolerations") {
    return every([](const Value& toleration) {
      return !toleration.has("tolerationSeconds") || toleration["effect"].text() == "NoExecute";
    });
  }
  if (field == "ports") {
    return distinctBy(value, {"hostPort", "hostIP", "protocol"}) &&
           every([](const Value& port) { return port["containerPort"].truth(); });
  }
  if (field == "containers" || field == "initContainers") {
    return distinctBy(value, {"name"}) && every([](const Value& container) {
             return container.has("image") && isDnsLabel(container["name"].text());
           });
  }
  static const std::set<std::string> ruledOut{"uid",     "deletionTimestamp", "ownerReferences",
                                              "volumes", "resourceClaims",    "finalizers",
                                              "overhead"};
  return !ruledOut.contains(field);
}

bool isSurelyValidTree(const Value& value, const Type& type) {
  if (type.shape == Type::Shape::List) {
    return std::ranges::all_of(
        value.items(), [&](const Value& item) { return isSurelyValidTree(item, *type.element); });
  }
  if (type.shape != Type::Shape::Struct) return true;
  return usesOwnKeysOnce(value) && std::ranges::all_of(value.keys(), [&](Symbol key) {
           const TypePtr inner = type.field(key);
           return inner && isSurelyValidField(key.text(), value[key]) &&
                  isSurelyValidTree(value[key], *inner);
         });
}

bool isSurelyValidPod(const Object& pod) {
  const Value& spec = pod.spec();
  // An API server drops the status of a new pod, and requires the pod-level requests to cover those
  // of the containers.
  const Value ofContainers = podRequests(pod.manifest.with({"spec", "resources"}, {}));
  const Value ofPod = podRequests(pod.manifest);
  const bool covered = std::ranges::all_of(ofContainers.keys(), [&](Symbol name) {
    return ofContainers[name].number() <= ofPod[name].number();
  });
  const bool portsAgree = std::ranges::all_of(spec["containers"].items(), [&](const Value& item) {
    return std::ranges::all_of(item["ports"].items(), [&](const Value& port) {
      return !spec["hostNetwork"].truth() || !port["hostPort"].truth() ||
             port["hostPort"] == port["containerPort"];
    });
  });
  return spec.has("containers") && pod.status().size() == 0 && covered && portsAgree &&
         (spec.has("priority") || !spec.has("priorityClassName"));
}

/// The rules for manifests cover volumes and claims well enough to decide, if the object is whole.
bool isValidManifest(const Object& object) {
  return !isBeingDeleted(object) &&
         validateManifest(object.manifest, apiStruct(info(object.name.kind).name)).empty();
}

}  // namespace

bool passesRealValidation(const Object& object) {
  if (isStorageOrDevice(object.name.kind)) return isValidManifest(object);
  if (object.is(Kind::Pod) &&
      (object.spec().has("volumes") || object.spec().has("resourceClaims"))) {
    return isValidManifest(object) &&
           passesRealValidation(object.with({"spec", "volumes"}, {})
                                    .with({"spec", "resourceClaims"}, {})
                                    .with({"status", "resourceClaimStatuses"}, {})
                                    .with({"metadata", "uid"}, {}));
  }
  const bool known = object.is(Kind::Node) || object.is(Kind::Namespace) ||
                     (object.is(Kind::Pod) && isSurelyValidPod(object));
  return known && isDnsSubdomain(object.name.name.text()) &&
         isSurelyValidTree(object.manifest, *info(object.name.kind).type);
}

bool passesRealValidation(const Change& change) {
  if (change.verb == Change::Verb::Create) return passesRealValidation(Object(change.body));
  const Value& patch = change.body;
  // A patch of one part is one write. The model has refused it if it breaks a rule for manifests.
  if (isStorageOrDevice(change.target.kind)) return !patch.has("status") || patch.size() == 1;
  // A status is written through a subresource, so it cannot be combined with other fields. A pod's
  // status belongs to the kubelet, except for nominatedNodeName.
  const bool nominates = std::ranges::equal(patch["status"].keys(), Path{"nominatedNodeName"});
  const bool separable = !patch.has("status") ||
                         (patch.size() == 1 && (change.target.kind == Kind::Node || nominates));
  return separable && !patch["spec"].has("containers") && !patch["spec"].has("initContainers") &&
         isSurelyValidTree(merged({}, patch), *info(change.target.kind).type);
}

}  // namespace schedcheck
