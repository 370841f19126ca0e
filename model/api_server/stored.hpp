// Objects that an API server has stored. They are never refused: one of a newer release, or of a
// cluster with other feature gates, can hold fields and values that we do not know.
#pragma once

#include <string>
#include <vector>

#include "model/api_server/schema.hpp"
#include "model/data/document.hpp"
#include "model/data/type.hpp"

namespace schedcheck {

struct UnknownPart {
  /// "the field spec.containers[].foo". It holds no value, and no position in a list.
  std::string what;
  bool affectsPods = false;
};

/// The fields that k8s.io/api does not have.
std::vector<UnknownPart> unknownFieldsOf(const Document& object, const ApiType& type);

/// The pod templates in an object of any kind.
std::vector<const Document*> podTemplatesIn(const Document& object);

/// Removes from the object, which is of the type or of none, and from its pod templates, all that
/// `parseObject` refuses. Returns what it has removed.
std::vector<UnknownPart> removeUnreadable(Document& object, const Type* type);

}  // namespace schedcheck
