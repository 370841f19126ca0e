// A Kubernetes API object: its manifest, with the fields that a scheduler reads most often cached
// beside it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/api/kind.hpp"
#include "model/data/document.hpp"
#include "model/data/value.hpp"

namespace schedcheck {

/// The kind, namespace and name that identify an object in an API server.
struct ObjectKey {
  Kind kind{};
  Symbol ns;  // The namespace, which is empty for a cluster-scoped kind.
  Symbol name;

  /// Returns "Kind/namespace/name", or "Kind/name" if the namespace is empty or "default".
  std::string text() const;
  auto operator<=>(const ObjectKey&) const = default;
};

/// Parses the format of ObjectKey::text.
ObjectKey parseName(const Document& reference);

struct Object {
  Object() = default;
  explicit Object(Value content);

  Value manifest;
  ObjectKey name;
  // The remaining fields are set only for pods.
  Symbol node;
  Symbol nominatedNode;
  Symbol scheduler;
  std::int64_t priority = 0;
  bool terminating = false;
  /// The pod is terminating because a scheduler preempted it.
  bool preempted = false;
  /// The pod's phase is Succeeded or Failed. The scheduler does not watch such pods.
  bool finished = false;

  bool is(Kind kind) const { return name.kind == kind; }
  bool isPending() const { return is(Kind::Pod) && node.empty() && !finished; }
  const Value& labels() const { return manifest["metadata"]["labels"]; }
  const Value& spec() const { return manifest["spec"]; }
  const Value& status() const { return manifest["status"]; }
  Object with(const Path& path, const Value& value) const {
    return Object(manifest.with(path, value));
  }
};

/// Returns an object that has nothing but its kind, namespace and name.
Object blankObject(const ObjectKey& name);

/// Returns the kind of a manifest, or nullopt if the model does not know it. Fails if the document
/// is not a manifest at all.
std::optional<Kind> kindOf(const Document& manifest);

/// Returns whether the manifest has metadata that only an API server sets, which means that it
/// comes from a dump of a cluster.
bool isStored(const Document& manifest);

/// Reads and validates a manifest of a known kind. Defaults are not applied.
Object parseObject(const Document& manifest, Kind kind);
/// Like the overload above, for a manifest that need not have a name, such as a pod template. Error
/// messages start with `what`.
Object parseObject(const Document& manifest, const ObjectKey& name, const std::string& what);
/// Returns the key of a manifest. If it has only a generateName, a name is made up from that.
ObjectKey nameIn(const Document& manifest, Kind kind);
Symbol nameOf(const Value& manifest);

inline bool isBeingDeleted(const Object& object) {
  return object.manifest["metadata"].has("deletionTimestamp");
}
inline bool hasFinalizers(const Object& object) {
  return object.manifest["metadata"]["finalizers"].size() > 0;
}

/// Returns a pending pod as it was before any scheduler saw it. Of its status, only the names of
/// its generated claims stay.
Object withoutSchedulingStatus(const Object& pod);

/// Returns the entry of status.conditions with this type, or null.
const Value& condition(const Value& manifest, Symbol type);
Object withCondition(const Object& object, Symbol type, Symbol status, Symbol reason);

/// Returns whether a label selector matches the labels. A null selector matches nothing, and an
/// empty one matches everything.
bool selects(const Value& selector, const Value& labels);

/// Returns a taint as kubectl writes it, such as "gpu=yes:NoSchedule".
std::string taintText(const Value& taint);

/// Returns the path of the terms of a pod's required node affinity.
const Path& nodeAffinityTermsPath();

}  // namespace schedcheck
