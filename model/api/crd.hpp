// CustomResourceDefinitions, and the part of their schemas that an API server's answer depends on:
// types, required fields, enums, ranges and defaults. Patterns and CEL rules are not applied.
#pragma once

#include "model/api/validation.hpp"

namespace schedcheck {

bool isCrd(const Document& manifest);

/// An entry for a Plugin's `kinds`. It is of the version that `apiVersion` names or, if that is
/// empty, of the one that is stored.
Value kindEntryOf(const Document& crd, const std::string& apiVersion);

/// That of a field of an object or, whatever the key, of an item of a list. Null says nothing.
const Value& schemaWithin(const Value& schema, Symbol key);
bool isIntOrString(const Value& schema);

/// The least value that has all that the schema requires.
Value leastValueOf(const Value& schema);

Value withSchemaDefaults(const Value& value, const Value& schema);
std::optional<FieldError> findSchemaFlaw(const Value& manifest, const Value& schema);

}  // namespace schedcheck
