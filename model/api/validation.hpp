// The flaws that leave an object without a meaning, and are refused even in a Scenario. api/ has
// all else that an API server refuses.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

struct FieldError {
  /// Field names, and list positions in digits.
  std::vector<std::string> path;
  std::string cause;

  std::string text() const;
  /// The part of the document that is nearest to the flaw.
  const Document& locate(const Document& root) const;
};

/// A flaw in a field that decides scheduling. An object that has one has no meaning.
std::optional<FieldError> findFieldError(const Object& object);

/// The same for a value of any type from kinds.yaml, such as a plugin's arguments.
std::optional<FieldError> findFieldError(const Value& value, const Type& type);

}  // namespace schedcheck
