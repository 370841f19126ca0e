// Validation: holds a built-in object to rules.yaml, and to the enums of the schema.
#pragma once

#include "model/api_server/resources.hpp"
#include "model/api_server/schema.hpp"

namespace schedcheck {

/// All that an API server refuses in a strictly decoded manifest. A pod template is held to the
/// rules for the pods that it becomes.
Flaws flawsOfManifest(const Value& manifest, const ApiType& kind);

/// A flaw that `after` has and `before`, which may be null, does not have.
///
/// The model's objects lack the fields that no plugin reads or have placeholders in them, and those
/// of a Scenario leave out what no scheduler needs. So this looks only at the fields of kinds.yaml,
/// and finds no fault with a missing one.
std::optional<FieldError> findNewFieldError(const Object* before, const Object& after);

/// Whether kinds.yaml describes what the path leads to from a value of the type.
bool isModelled(std::span<const std::string> path, const Type& type);

}  // namespace schedcheck
