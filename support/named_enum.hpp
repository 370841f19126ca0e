// Enums whose enumerators can be listed by name, so that a data file can refer to them without a
// second table that could drift.
#pragma once

#include <string>
#include <vector>

namespace schedcheck {

/// Splits a comma-separated list, and trims the spaces around each item.
std::vector<std::string> splitAtCommas(const std::string& list);

}  // namespace schedcheck

/// Defines `enum class Name`, and `enumeratorNames(Name{})`, which returns the names in order.
#define SCHEDCHECK_NAMED_ENUM(Name, ...)                          \
  enum class Name { __VA_ARGS__ };                                \
  inline std::vector<std::string> enumeratorNames(Name /*any*/) { \
    return splitAtCommas(#__VA_ARGS__);                           \
  }
