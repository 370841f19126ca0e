// Strict decoding: the names of a manifest's fields and the types of their values, as an API server
// checks them under fieldValidation=Strict before it validates anything.
#pragma once

#include "model/api_server/schema.hpp"
#include "model/data/document.hpp"

namespace schedcheck {

/// Returns the built-in kind that the manifest is meant to be, whatever its version. Returns null
/// for any other kind, and for a custom resource that reuses a built-in name.
const ApiType* apiKindOf(const Document& manifest, const std::string& kind);

/// Fails if the manifest has a likely typo in the key `kind`, or in the name of a built-in kind.
void refuseMisspeltKind(const Document& manifest);

/// Returns the manifest as its Go struct would hold it: a field that is not a pointer is absent if
/// it is zero or empty. Error messages start with `what`, and never quote the value of a string
/// field, which may be a secret.
Value decodeStrictly(const Document& manifest, const ApiType& type, const std::string& what);

/// Decodes an object from a dump, and skips whatever `decodeStrictly` would reject.
Value decodeLeniently(const Document& manifest, const ApiType& type);

/// Returns whether an API server treats this value of the field as absent.
bool isUnset(const Value& value, const ApiField& field);

}  // namespace schedcheck
