// Strict decoding: the names of a manifest's fields and the types of their values, as an API server
// checks them under fieldValidation=Strict before it validates anything.
#pragma once

#include "model/api_server/schema.hpp"
#include "model/data/document.hpp"

namespace schedcheck {

/// The built-in kind that the manifest is meant to be, whatever its version. Null for any other
/// kind, and for a custom resource that reuses a built-in name.
const ApiType* apiKindOf(const Document& manifest, const std::string& kind);

/// Fails if the manifest has a near miss for the key `kind`, or for the name of a kind we read.
void refuseMisspeltKind(const Document& manifest);

/// The manifest as Go would hold it: a field that is not optional is absent if it is zero or empty.
/// Errors start with `what`, and never quote the value of a string field.
Value decodeStrictly(const Document& manifest, const ApiType& type, const std::string& what);

/// The same for a stored object, of which it skips what it would refuse.
Value decodeLeniently(const Document& manifest, const ApiType& type);

/// Whether an API server takes the value for an absent one.
bool isUnset(const Value& value, const ApiField& field);

}  // namespace schedcheck
