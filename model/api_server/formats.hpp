// The formats that an API server requires of names, labels, paths, addresses and other single
// values. Upstream has most of them in k8s.io/apimachinery/pkg/util/validation.
#pragma once

#include <string>
#include <string_view>

#include "model/data/value.hpp"

namespace schedcheck {

struct Format {
  bool (*accepts)(const Value&);
  /// The error message for a value that is not accepted, such as "must be an IP address".
  const char* cause;
};

/// Returns the format that rules.yaml calls by this name, or null.
const Format* findFormat(const std::string& name);

bool isDnsLabel(std::string_view text);
bool isDnsSubdomain(std::string_view text);
/// Returns whether the text is valid as the key of a label.
bool isQualifiedName(std::string_view text);
bool isLabelValue(std::string_view text);
bool isTimestamp(std::string_view text);

}  // namespace schedcheck
