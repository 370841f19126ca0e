#include "model/api/object.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "model/api/validation.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Makes a key. A cluster-scoped kind gets no namespace, and a namespaced kind gets "default" if
/// none is given.
ObjectKey makeKey(Kind kind, Symbol ns, Symbol name) {
  if (!info(kind).namespaced) return {kind, {}, name};
  return {kind, ns.empty() ? Symbol("default") : ns, name};
}

bool meets(const Value& requirement, const Value& labels) {
  const Value& label = labels[requirement["key"].symbol()];
  const std::string& operation = requirement["operator"].text();
  if (operation == "Exists" || operation == "DoesNotExist") {
    return label.isNull() == (operation == "DoesNotExist");
  }
  return (std::ranges::count(requirement["values"].items(), label) > 0) == (operation == "In");
}

}  // namespace

std::string ObjectKey::text() const {
  const bool plain = ns.empty() || ns == Symbol("default");
  return info(kind).name + "/" + (plain ? "" : ns.text() + "/") + name.text();
}

ObjectKey parseName(const Document& reference) {
  const std::vector<std::string> parts = splitOn(reference.text(), '/');
  if (parts.size() < 2 || parts.size() > 3 || std::ranges::count(parts, "") > 0) {
    reference.fail(quote(reference.text()) + " is not Kind/name or Kind/namespace/name");
  }
  const auto kind = findKind(parts[0]);
  if (!kind) reference.fail(unknownNameMessage("kind", parts[0], kindNames()));
  if (parts.size() == 3 && !info(*kind).namespaced) {
    reference.fail("a " + parts[0] + " has no namespace");
  }
  return makeKey(*kind, parts.size() == 3 ? parts[1] : "", parts.back());
}

Object::Object(Value content) : manifest(std::move(content)) {
  const Value& metadata = manifest["metadata"];
  const auto kind = findKind(manifest["kind"].text(), manifest["apiVersion"].text());
  if (!kind) throw std::logic_error("an object of unknown kind");
  name = makeKey(*kind, metadata["namespace"].symbol(), metadata["name"].symbol());
  if (!is(Kind::Pod)) return;
  node = spec()["nodeName"].symbol();
  nominatedNode = status()["nominatedNodeName"].symbol();
  scheduler = spec()["schedulerName"].symbol();
  priority = spec()["priority"].number().whole();
  terminating = metadata.has("deletionTimestamp");
  const Value& disruption = condition(manifest, "DisruptionTarget");
  preempted = terminating && disruption["status"].text() == "True" &&
              disruption["reason"].text() == "PreemptionByScheduler";
  finished = status()["phase"].text() == "Succeeded" || status()["phase"].text() == "Failed";
}

Object blankObject(const ObjectKey& name) {
  return Object(Value::map(
      {{"apiVersion", info(name.kind).apiVersion},
       {"kind", info(name.kind).name},
       {"metadata",
        Value::record({{"name", name.name}, {"namespace", Value::textOrNull(name.ns)}})}}));
}

std::optional<Kind> kindOf(const Document& manifest) {
  if (!manifest.isMap()) {
    manifest.fail("expected a manifest, a mapping with apiVersion and kind (kubectl get -o yaml)");
  }
  const std::string& name = manifest.required("kind").text();
  if (name.empty() || !boost::all(name, boost::is_alnum() || boost::is_any_of("-"))) {
    manifest["kind"].fail(quote(name) + " is not a kind, which is one word of letters and digits");
  }
  const auto kind = findKind(name, manifest["apiVersion"].scalar);
  for (const KindInfo& known : builtInKinds()) {
    // If a misspelt `pod` were skipped as an unknown kind, the wrong cluster would be checked.
    if (!kind && boost::iequals(name, known.name) &&
        manifest.textOr("apiVersion", known.apiVersion) == known.apiVersion) {
      manifest["kind"].fail("the kind " + quote(name) + " is spelled " + known.name);
    }
  }
  if (!kind || !manifest.has("apiVersion")) return kind;
  // Custom resources reuse names such as Node and Service in groups of their own.
  const bool same = groupOf(manifest["apiVersion"].text()) == groupOf(info(*kind).apiVersion);
  return same ? kind : std::nullopt;
}

Object withoutSchedulingStatus(const Object& pod) {
  const Value& claims = pod.status()["resourceClaimStatuses"];
  return pod.with({"status"},
                  claims.isNull() ? Value() : Value::map({{"resourceClaimStatuses", claims}}));
}

bool isStored(const Document& manifest) {
  const Document& metadata = manifest["metadata"];
  return metadata.isMap() &&
         std::ranges::any_of(std::array{"uid", "resourceVersion", "creationTimestamp"},
                             [&](const char* key) { return !metadata[key].scalar.empty(); });
}

ObjectKey nameIn(const Document& manifest, Kind kind) {
  const Document& metadata = manifest.required("metadata");
  const std::string name = metadata.has("generateName") && !metadata.has("name")
                               ? metadata["generateName"].text() + "generated"
                               : metadata.required("name").text();
  const std::string ns = metadata.textOr("namespace");
  if (name.empty() || name.find('/') != std::string::npos) {
    metadata.fail(quote(name) + " is not a valid name");
  }
  if (ns.find('/') != std::string::npos) {
    metadata["namespace"].fail(quote(ns) + " is not a valid namespace");
  }
  return makeKey(kind, ns, name);
}

Object parseObject(const Document& manifest, Kind kind) {
  const ObjectKey name = nameIn(manifest, kind);
  return parseObject(manifest, name, name.text());
}

Object parseObject(const Document& manifest, const ObjectKey& name, const std::string& what) {
  const KindInfo& kind = info(name.kind);
  Object object(typed(manifest, *kind.type, what)
                    .with({"apiVersion"}, kind.apiVersion)
                    .with({"kind"}, kind.name)
                    .with({"metadata", "name"}, name.name));
  if (const auto error = findFieldError(object)) {
    throw error->toInputError(manifest, what);
  }
  // A claim that asks for the class "" does not get the default one, so that value is kept.
  if (name.kind != Kind::PersistentVolumeClaim) return object;
  const Document& storageClass = manifest["spec"]["storageClassName"];
  return storageClass.isScalar() && storageClass.scalar.empty()
             ? object.with({"spec", "storageClassName"}, "")
             : object;
}

Symbol nameOf(const Value& manifest) {
  static const Path path{"metadata", "name"};
  return manifest.at(path).symbol();
}

const Value& condition(const Value& manifest, Symbol type) {
  static const Value none;
  for (const Value& entry : manifest["status"]["conditions"].items()) {
    if (entry["type"].symbol() == type) return entry;
  }
  return none;
}

Object withCondition(const Object& object, Symbol type, Symbol status, Symbol reason) {
  std::vector<Value> conditions =
      filterToVector(object.status()["conditions"].items(),
                     [&](const Value& entry) { return entry["type"].symbol() != type; });
  conditions.push_back(
      Value::record({{"type", type}, {"status", status}, {"reason", Value::textOrNull(reason)}}));
  return object.with({"status", "conditions"}, Value::list(std::move(conditions)));
}

std::string taintText(const Value& taint) {
  const std::string& value = taint["value"].text();
  return taint["key"].text() + (value.empty() ? "" : "=" + value) + ":" + taint["effect"].text();
}

const Path& nodeAffinityTermsPath() {
  static const Path path{"spec", "affinity", "nodeAffinity",
                         "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"};
  return path;
}

bool selects(const Value& selector, const Value& labels) {
  const Value& wanted = selector["matchLabels"];
  return !selector.isNull() && std::ranges::all_of(wanted.keys(), [&](Symbol key) {
    return labels[key] == wanted[key];
  }) && std::ranges::all_of(selector["matchExpressions"].items(), [&](const Value& requirement) {
    return meets(requirement, labels);
  });
}

}  // namespace schedcheck
