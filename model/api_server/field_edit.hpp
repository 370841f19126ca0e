// Edits to single fields of an object. Unlike the paths of Value::at, the paths here may lead into
// lists.
#pragma once

#include <span>
#include <vector>

#include "model/api_server/change.hpp"

namespace schedcheck {

// A step of a path is a field name, a map key, a list index in digits, or one of the following
// three.

/// This step stands for an item that the edit appends to the list.
constexpr const char* newItem = "+";
/// This step stands for every item of the list. A path that contains it is a pattern.
constexpr const char* anyItem = "*";
/// This step stands for `requests(pod)`, as if that were a field of the pod. Editing it resizes the
/// pod.
constexpr const char* requestsField = "requests()";

/// The value for a string that only has to be present, or to differ from what it is compared with.
constexpr const char* otherText = "other";

struct FieldEdit {
  /// With an empty name, the edit describes a new object of the kind.
  ObjectKey object;
  /// A null value removes the field or the item.
  std::vector<std::pair<Path, Value>> fields;

  bool operator==(const FieldEdit&) const = default;
};

Path extended(Path path, Symbol step);
/// Joins the steps with dots, as in "status.conditions.0.type".
std::string pathText(const Path& path);

/// These are Value::at and Value::with for paths that may lead into lists. A missing parent is
/// created with the fields that the schema requires.
Value valueAt(const Value& root, std::span<const Symbol> path);
Value withValueAt(const Value& root, std::span<const Symbol> path, const Value& value,
                  const Value& schema = {});

/// Returns the paths in this manifest that match the pattern.
std::vector<Path> instancesOf(const Path& pattern, const Value& manifest);

Object edited(const Object& object, const FieldEdit& edit);

/// Returns the change that turns one revision into the other. If they differ in one item of one
/// list, it is a ListEdit, which can be combined with changes to the other items.
Change updateBetween(const Object& before, const Object& after);

/// Returns a minimal value of the type that counts as set in a field of this name.
Value presentValue(const Type& type, Symbol field = {});

}  // namespace schedcheck
