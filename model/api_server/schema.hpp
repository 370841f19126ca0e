// The full schema of the built-in kinds that schedcheck reads, as in the Go structs of k8s.io/api.
// In contrast, kinds.yaml has only the fields that plugins can read. The data is in schema.json,
// which conformance/go/cmd/apischema generates.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/symbol.hpp"

namespace schedcheck {

struct ApiType;

struct ApiField {
  Symbol name;
  const ApiType* type = nullptr;
  /// The field is a pointer in Go, so an API server distinguishes a zero or empty value from an
  /// absent one.
  bool isOptional = false;
};

struct ApiType {
  enum class Shape : std::uint8_t {
    Any,
    Bool,
    Int32,
    Int64,
    Quantity,
    IntOrString,
    Time,
    String,
    List,
    Map,
    Struct,
  };

  Shape shape = Shape::Any;
  std::string name;
  /// The type of the elements of a list or a map.
  const ApiType* element = nullptr;
  std::map<std::string, ApiField> fields = {};
  /// The values of an enum.
  std::vector<std::string> choices = {};
  /// This is set only if the struct is a kind.
  std::string apiVersion = {};

  /// Returns the field of a struct, or null if there is no such field.
  const ApiField* field(const std::string& key) const;
};

/// Returns the struct of this name, which must exist.
const ApiType& apiStruct(const std::string& name);

const std::vector<const ApiType*>& apiKinds();

}  // namespace schedcheck
