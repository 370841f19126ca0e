// The forms that an API server wants of names, labels, paths, addresses and other single values.
#pragma once

#include <string>
#include <string_view>

#include "model/data/value.hpp"

namespace schedcheck {

struct Format {
  bool (*accepts)(const Value&);
  /// What to say of a value that it does not accept: "must be ...".
  const char* cause;
};

/// The format that rules.yaml calls by this name, or null.
const Format* findFormat(const std::string& name);

bool isDnsLabel(std::string_view text);
bool isDnsSubdomain(std::string_view text);
/// The form of a label's key.
bool isQualifiedName(std::string_view text);
bool isLabelValue(std::string_view text);
bool isTimestamp(std::string_view text);

}  // namespace schedcheck
