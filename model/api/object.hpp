// An API object: its manifest, and the few fields of it that a scheduler asks for all the time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/api/kind.hpp"
#include "model/data/document.hpp"
#include "model/data/value.hpp"

namespace schedcheck {

/// What an API server files an object under.
struct ObjectKey {
  Kind kind{};
  Symbol space;  // the namespace, for kinds that have one
  Symbol name;

  /// "Kind/name" or "Kind/namespace/name"; the namespace "default" is left out.
  std::string text() const;
  auto operator<=>(const ObjectKey&) const = default;
};

ObjectKey parseName(const Document& reference);

struct Object {
  Object() = default;
  explicit Object(Value content);

  Value manifest;
  ObjectKey name;
  // The rest describes pods.
  Symbol node;
  Symbol nominatedNode;
  Symbol scheduler;
  std::int64_t priority = 0;
  bool terminating = false;
  /// Terminating because a scheduler preempted it.
  bool evicted = false;
  /// Succeeded or failed. The scheduler does not watch such pods.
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

/// An object with a name and nothing else.
Object blankObject(const ObjectKey& name);

/// The kind of a manifest, if the model knows it. Fails if the document is no manifest at all.
std::optional<Kind> kindOf(const Document& manifest);

/// Whether an API server has stored the object, so that it is part of a dump.
bool isStored(const Document& manifest);

/// Reads and validates a manifest of a known kind. Defaults are not applied.
Object parseObject(const Document& manifest, Kind kind);
/// The same for one that need not name itself, such as a template. Errors start with `what`.
Object parseObject(const Document& manifest, const ObjectKey& name, const std::string& what);
ObjectKey nameIn(const Document& manifest, Kind kind);
Symbol nameOf(const Value& manifest);

/// The entry of status.conditions with this type, or null.
const Value& condition(const Value& manifest, Symbol type);
Object withCondition(const Object& object, Symbol type, Symbol status, Symbol reason);

/// Whether a label selector matches. An absent one matches nothing, an empty one everything.
bool selects(const Value& selector, const Value& labels);

}  // namespace schedcheck
