// Lenient reading of stored objects, which are those from a dump of a cluster. They are never
// rejected, because a newer release or other feature gates can give them fields and values that
// schedcheck does not know. Such parts are reported as limitations instead.
#pragma once

#include <string>
#include <vector>

#include "model/api_server/schema.hpp"
#include "model/data/document.hpp"
#include "model/data/type.hpp"

namespace schedcheck {

/// A field or a value of a stored object that the model does not understand.
struct UnknownPart {
  /// A description such as "the field spec.containers[].foo". It contains no value, which may be a
  /// secret, and no list index.
  std::string what;
  bool affectsPods = false;
};

/// Returns the fields of the object that k8s.io/api does not have.
std::vector<UnknownPart> unknownFieldsOf(const Document& object, const ApiType& type);

/// Returns the pod templates in an object of any kind.
std::vector<const Document*> podTemplatesIn(const Document& object);

/// Removes everything that `parseObject` would reject from the object and from its pod templates,
/// and returns what was removed. If `type` is null, only the templates are cleaned.
std::vector<UnknownPart> removeUnreadable(Document& object, const Type* type);

}  // namespace schedcheck
