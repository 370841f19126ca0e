// Validation of built-in objects, as an API server does it. This is an interpreter for the rules in
// rules.yaml, and it also checks the enums of schema.json.
#pragma once

#include "model/api_server/resources.hpp"
#include "model/api_server/schema.hpp"

namespace schedcheck {

/// Returns all validation errors in a strictly decoded manifest. A pod template is validated by the
/// rules for the pods that it becomes.
FieldErrors validateManifest(const Value& manifest, const ApiType& kind);

/// Returns a validation error that `after` has and `before` does not. `before` may be null.
///
/// The model's objects lack the fields that no plugin reads, or have placeholders in them, and
/// those of a Scenario omit what no scheduler needs. So this function checks only the fields of
/// kinds.yaml, and does not report missing fields.
std::optional<FieldError> findNewFieldError(const Object* before, const Object& after);

/// Returns whether kinds.yaml describes the field at this path below the type.
bool isModelled(std::span<const std::string> path, const Type& type);

}  // namespace schedcheck
