// Types of values. One set of them checks manifests as they are read and expressions as they are
// loaded.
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
  /// Any stands for a type not known yet: the items of [], or a parameter outside any call.
  enum class Shape : std::uint8_t { Any, Bool, Integer, Quantity, String, List, Map, Struct };

  Shape shape = Shape::Any;
  std::string name;
  TypePtr element;                                 // of a list or a map
  std::vector<std::pair<Symbol, TypePtr>> fields;  // of a struct
  std::vector<std::string> allowed;                // of a string; empty allows any

  /// The type of a whole object of a built-in kind, which an API server decodes strictly.
  bool isBuiltInKind = false;

  static TypePtr of(Shape shape);
  static TypePtr listOf(const TypePtr& element);
  static TypePtr mapOf(const TypePtr& element);

  bool isNumber() const { return shape == Shape::Integer || shape == Shape::Quantity; }
  /// Null if there is no such field.
  TypePtr field(Symbol key) const;
  std::vector<std::string> fieldNames() const;
};

using NamedTypes = std::map<std::string, TypePtr>;

/// Reads a type in the notation of kinds.yaml. A mapping of fields is given `name`.
TypePtr parseType(const Document& document, const std::string& name, const NamedTypes& known);

/// Reads a mapping of names to types, each of which may use those before it.
NamedTypes parseTypes(const Document& section);

enum class Reading : std::uint8_t {
  Whole,  // null and empty fields are dropped, as an API server drops them
  Patch,  // they stay, since they remove something
};

/// Converts a document to a value of the type. `what` names it in errors.
Value typed(const Document& document, const Type& type, const std::string& what,
            Reading reading = Reading::Whole);

/// Converts a document of no known type, as Kubernetes reads it.
Value untyped(const Document& document);

/// The same as typed() for a document of our own: an unknown key is an error, and empty fields
/// stay.
Value strictlyTyped(const Document& document, const Type& type, const std::string& what);

/// The value without fields that are empty.
Value withoutEmpty(const Value& value, const Type& type);

/// The value without fields that the type does not know.
Value knownPart(const Value& value, const Type& type);

}  // namespace schedcheck
