// Basic validation: the errors that leave an object without a meaning for a scheduler, and are
// therefore rejected even in a Scenario or a World. The rest of an API server's validation is in
// model/api_server/rules.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// An error in one field of an object, like upstream's field.Error.
struct FieldError {
  /// The path to the field. Each step is a field name, a map key or a list index in digits.
  std::vector<std::string> path;
  std::string cause;

  std::string text() const;
  /// Returns the node of the document that is closest to the field, which may be absent itself.
  const Document& locate(const Document& root) const;
  /// Returns the error with `prefix` put before its path.
  FieldError under(std::vector<std::string> prefix) const;
  /// Returns an InputError that is located in `root`, and whose message starts with `what`.
  InputError toInputError(const Document& root, const std::string& what) const {
    return {locate(root).place, what + ": " + text()};
  }
};

/// Returns the first error in a field that affects scheduling, or against the object's CRD schema.
std::optional<FieldError> findFieldError(const Object& object);

/// Returns the first such error in a value of any type from kinds.yaml, such as a plugin's
/// arguments.
std::optional<FieldError> findFieldError(const Value& value, const Type& type);

/// Returns why a selector requirement with this operator cannot have this many values, or "".
std::string whyWrongValueCount(const std::string& operation, std::size_t count);

}  // namespace schedcheck
