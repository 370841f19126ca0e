// CustomResourceDefinitions, and the part of their OpenAPI schemas that the model applies: types,
// required fields, enums, ranges and defaults. Patterns and CEL validation rules are not applied.
#pragma once

#include "model/api/validation.hpp"

namespace schedcheck {

bool isCrd(const Document& manifest);

/// Converts a CRD to an entry for the `kinds` of a Plugin document. It uses the version that
/// `apiVersion` names or, if that is empty, the storage version.
Value kindEntryOf(const Document& crd, const std::string& apiVersion);

/// Returns the schema of an object's field or, whatever the key is, of a list's items. A null
/// schema allows anything.
const Value& schemaWithin(const Value& schema, Symbol key);
bool isIntOrString(const Value& schema);

/// Returns a minimal value that satisfies the schema.
Value leastValueOf(const Value& schema);

Value withSchemaDefaults(const Value& value, const Value& schema);
std::optional<FieldError> findSchemaError(const Value& manifest, const Value& schema);

}  // namespace schedcheck
