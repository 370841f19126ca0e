// How the values of expressions are represented in Go. A struct is always held by a pointer, which
// is nil where the expression has null. A number is an int64 or a resource.Quantity.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "model/api/kind.hpp"

namespace schedcheck::repair {

/// Thrown for a hint that has no translation. The message says which part.
struct NotInGo : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr const char* goQuantity = "resource.Quantity";

struct GoField {
  std::string name;
  /// Its declared type, in which `~string` stands for any named string type.
  std::string type;
};

/// The fields of Kubernetes' own structs, and of those that are declared for custom kinds and for a
/// plugin's arguments.
class GoTypes {
 public:
  GoTypes();

  /// Returns the name of the struct for the kind. It is declared if it is not Kubernetes' own.
  std::string structFor(const KindInfo& kind);
  std::string declare(const std::string& name, const Type& type);
  const GoField& field(const std::string& owner, Symbol key) const;
  const std::string& declarations() const { return declarations_; }

 private:
  std::string typeFor(const std::string& name, const Type& type);

  /// By the name of a kind or a type in kinds.yaml.
  std::map<std::string, std::string> builtIn_;
  std::map<std::string, std::map<std::string, GoField>> structs_;
  std::string declarations_;
};

/// Returns the text as an exported Go name.
std::string exported(const std::string& text);

}  // namespace schedcheck::repair
