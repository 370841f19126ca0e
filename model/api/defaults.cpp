#include "model/api/defaults.hpp"

#include <algorithm>

#include "model/api/crd.hpp"

namespace schedcheck {
namespace {

/// Sets the field at the path, unless it is set already.
Value orElse(const Value& value, const Path& path, const Value& fallback) {
  return value.at(path).isNull() ? value.with(path, fallback) : value;
}

/// Applies `edit` to each item of the list at the path, if there is a list.
template <class Edit>
Value eachAt(const Value& value, const Path& path, const Edit& edit) {
  if (value.at(path).isNull()) return value;
  return value.with(path, listOf(value.at(path).items(), edit));
}

Value containerDefaults(Value container, bool hostNetwork) {
  for (const auto& [name, limit] : container["resources"]["limits"].entries()) {
    container = orElse(container, {"resources", "requests", name}, limit);
  }
  return eachAt(container, {"ports"}, [&](const Value& port) {
    const bool exposed = hostNetwork && !port["hostPort"].truth();
    return orElse(exposed ? port.with({"hostPort"}, port["containerPort"]) : port, {"protocol"},
                  "TCP");
  });
}

/// For each label key of each affinity term and spread constraint, calls `edit` with the selector's
/// matchExpressions and with the requirement that an API server derives from the key.
template <class Edit>
Object editLabelKeys(const Object& pod, const Edit& edit) {
  const auto editTerm = [&](Value term) {
    for (const auto& [field, operation] :
         {std::pair{"matchLabelKeys", "In"}, std::pair{"mismatchLabelKeys", "NotIn"}}) {
      const Value keys = term[field];
      for (const Value& key : keys.items()) {
        const Value& label = pod.labels()[key.symbol()];
        if (label.isNull() || !term.has("labelSelector")) continue;
        const auto old = term["labelSelector"]["matchExpressions"].items();
        std::vector<Value> all(old.begin(), old.end());
        edit(all,
             Value::map({{"key", key}, {"operator", operation}, {"values", Value::list({label})}}));
        term = term.with({"labelSelector", "matchExpressions"}, Value::listOrNull(all));
      }
    }
    return term;
  };
  Value manifest = eachAt(pod.manifest, {"spec", "topologySpreadConstraints"}, editTerm);
  for (const char* side : {"podAffinity", "podAntiAffinity"}) {
    manifest = eachAt(manifest,
                      {"spec", "affinity", side, "requiredDuringSchedulingIgnoredDuringExecution"},
                      editTerm);
  }
  return Object(manifest);
}

}  // namespace

Value withPodDefaults(Value pod) {
  const bool hostNetwork = pod["spec"]["hostNetwork"].truth();
  for (const char* list : {"containers", "initContainers"}) {
    pod = eachAt(pod, {"spec", list},
                 [&](const Value& container) { return containerDefaults(container, hostNetwork); });
  }
  return orElse(pod, {"spec", "schedulerName"}, "default-scheduler");
}

Object withDefaults(const Object& object) {
  Value manifest = withoutEmpty(object.manifest, *info(object.name.kind).type);
  manifest = manifest.with({"metadata", "namespace"}, Value::textOrNull(object.name.ns));
  if (object.is(Kind::Pod)) return Object(withPodDefaults(manifest));
  if (object.is(Kind::Node)) {
    manifest = orElse(manifest, {"status", "allocatable"}, manifest["status"]["capacity"]);
  } else if (object.is(Kind::Namespace)) {
    manifest =
        manifest.with({"metadata", "labels", "kubernetes.io/metadata.name"}, object.name.name);
  } else if (object.is(Kind::PersistentVolumeClaim) && object.spec().has("storageClassName")) {
    // The class "" differs from none, which stands for the default class.
    manifest = manifest.with({"spec", "storageClassName"}, object.spec()["storageClassName"]);
  }
  return Object(withSchemaDefaults(manifest, info(object.name.kind).schema));
}

Object asCreated(const Object& object) {
  if (!object.is(Kind::Pod)) return withDefaults(object);
  const bool isOfDump = object.manifest["metadata"].has("uid");
  return editLabelKeys(withDefaults(object), [&](std::vector<Value>& all, const Value& merged) {
    // A pod from a dump has been merged already, perhaps when the label had another value. In a new
    // pod, only a key of mismatchLabelKeys may also have a requirement that the user wrote.
    const bool mayDiffer = isOfDump || merged["operator"].text() == "In";
    const bool done = std::ranges::any_of(all, [&](const Value& other) {
      return other["key"] == merged["key"] && other["operator"] == merged["operator"] &&
             (mayDiffer || other == merged);
    });
    if (!done) all.push_back(merged);
  });
}

Object asSubmitted(const Object& object) {
  if (!object.is(Kind::Pod)) return object;
  return editLabelKeys(
      object, [](std::vector<Value>& all, const Value& merged) { std::erase(all, merged); });
}

std::optional<Object> withPriority(const Object& pod, std::span<const Object> classes) {
  if (!pod.is(Kind::Pod) || pod.spec().has("priority")) return pod;
  const Symbol wanted = pod.spec()["priorityClassName"].symbol();
  const Object* chosen = nullptr;
  for (const Object& other : classes) {
    const bool applies =
        other.is(Kind::PriorityClass) &&
        (wanted.empty() ? other.manifest["globalDefault"].truth() : other.name.name == wanted);
    if (applies && (chosen == nullptr ||
                    other.manifest["value"].number() < chosen->manifest["value"].number())) {
      chosen = &other;
    }
  }
  if (chosen != nullptr) {
    return Object(
        orElse(pod.manifest.with({"spec", "priority"}, chosen->manifest["value"].number()),
               {"spec", "preemptionPolicy"}, chosen->manifest["preemptionPolicy"]));
  }
  if (wanted.empty()) return pod;
  if (wanted == "system-cluster-critical" || wanted == "system-node-critical") {
    const bool node = wanted == "system-node-critical";
    return pod.with({"spec", "priority"}, Value::count(node ? 2'000'001'000 : 2'000'000'000));
  }
  return std::nullopt;
}

Object withPriority(const Object& pod, std::span<const Object> classes,
                    const SourceLocation& place) {
  if (auto ranked = withPriority(pod, classes)) return std::move(*ranked);
  throw InputError(place, pod.name.text() + ": there is no PriorityClass " +
                              quote(pod.spec()["priorityClassName"].text()) +
                              "; add it to the input, or set spec.priority");
}

}  // namespace schedcheck
