// Edits to the fields of one object, by paths that may lead into lists.
#pragma once

#include <span>
#include <vector>

#include "model/api_server/change.hpp"

namespace schedcheck {

// A step of a path is a field name, a map key, a list position in digits, or one of these.

/// An item that the edit appends to the list.
constexpr const char* newItem = "+";
/// Every item of the list. A path with it is a pattern.
constexpr const char* anyItem = "*";
/// The result of `requests(pod)`, as if it were a field of the pod. An edit to it is a resize.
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
/// "status.conditions.0.type"
std::string pathText(const Path& path);

/// Value::at and Value::with for such a path. The schema says what a missing parent has to have.
Value valueAt(const Value& root, std::span<const Symbol> path);
Value withValueAt(const Value& root, std::span<const Symbol> path, const Value& value,
                  const Value& schema = {});

/// The paths that the pattern stands for in this manifest.
std::vector<Path> instancesOf(const Path& pattern, const Value& manifest);

Object edited(const Object& object, const FieldEdit& edit);

/// The update from one revision to the other. If they differ in one item of one list, it is an edit
/// of that item, which can be combined with changes to the other items.
Change updateBetween(const Object& before, const Object& after);

/// The least value of the type that counts as present in a field of this name.
Value presentValue(const Type& type, Symbol field = {});

}  // namespace schedcheck
