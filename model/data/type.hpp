// Types for Values, and the conversion of a Document to a Value of a given type. The same types
// check manifests as they are read and plugin expressions as they are compiled.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "model/data/value.hpp"

namespace schedcheck {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
  /// Any is a type that is not known yet: that of the items of `[]`, or of a function's parameter
  /// before the function is called.
  enum class Shape : std::uint8_t { Any, Bool, Integer, Quantity, String, List, Map, Struct };

  Shape shape = Shape::Any;
  std::string name;
  TypePtr element;                                 // of a list or a map
  std::vector<std::pair<Symbol, TypePtr>> fields;  // of a struct
  std::vector<std::string> allowed;                // of a string; empty allows any

  /// Whether this is the type of a whole object of a built-in kind. Template syntax such as `{{ x
  /// }}` is an error in such an object.
  bool isBuiltInKind = false;

  static TypePtr of(Shape shape);
  static TypePtr listOf(const TypePtr& element);
  static TypePtr mapOf(const TypePtr& element);

  bool isNumber() const { return shape == Shape::Integer || shape == Shape::Quantity; }
  /// Returns the type of a struct's field, or null if there is no such field.
  TypePtr field(Symbol key) const;
  std::vector<std::string> fieldNames() const;
};

using NamedTypes = std::map<std::string, TypePtr>;

/// Parses a type in the notation of kinds.yaml. If the type is a struct, it is given `name`.
TypePtr parseType(const Document& document, const std::string& name, const NamedTypes& known);

/// Reads a mapping of names to types, each of which may use those before it.
NamedTypes parseTypes(const Document& section);

enum class Reading : std::uint8_t {
  /// Null and empty fields are dropped, as an API server drops them.
  Whole,
  /// Null and empty fields are kept, because in a merge patch they remove something.
  Patch,
};

/// Converts a document to a value of the type, and keeps unknown fields untyped. Error messages
/// start with `what`.
Value typed(const Document& document, const Type& type, const std::string& what,
            Reading reading = Reading::Whole);

/// Converts a document without a type, interpreting scalars as Kubernetes does (YAML 1.1).
Value untyped(const Document& document);

/// Like `typed`, but for schedcheck's own documents: an unknown key is an error, and empty fields
/// are kept.
Value strictlyTyped(const Document& document, const Type& type, const std::string& what);

/// Returns the value without its empty strings, lists and maps and its false booleans. Empty
/// structs, zeros and unknown fields stay.
Value withoutEmpty(const Value& value, const Type& type);

/// Returns the value without the fields that the type does not have.
Value knownPart(const Value& value, const Type& type);

}  // namespace schedcheck
