// Values as JSON text.
#pragma once

#include <string>

#include "model/value.hpp"

namespace schedcheck {

std::string compactJson(const Value& value);
std::string indentedJson(const Value& value);

/// Null for an empty text. Fails, as for a file of this name, if it is no JSON.
Value parseJson(const std::string& name, std::string text);

}  // namespace schedcheck
