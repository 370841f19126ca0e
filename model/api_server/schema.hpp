// All fields of the built-in kinds that we read, as k8s.io/api has them. kinds.yaml has only those
// that plugins can read. conformance/go/cmd/apischema writes schema.json.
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
  /// It is a pointer in Go, so an API server tells a zero or an empty value from an absent one.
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
  /// Of a list or a map.
  const ApiType* element = nullptr;
  std::map<std::string, ApiField> fields = {};
  /// The values of an enum.
  std::vector<std::string> choices = {};
  /// Set if the struct is a kind.
  std::string apiVersion = {};

  /// Null if there is no such field.
  const ApiField* field(const std::string& key) const;
};

/// The struct of this name, which has to exist.
const ApiType& apiStruct(const std::string& name);

const std::vector<const ApiType*>& apiKinds();

}  // namespace schedcheck
