// Values as JSON text.
#pragma once

#include <string>

#include "model/data/document.hpp"

namespace schedcheck {

std::string compactJson(const Value& value);
std::string indentedJson(const Value& value);

/// As it would be read from a file of this name.
Document documentOf(const std::string& name, const Value& value);

/// Null for an empty text. Fails, as for a file of this name, if it is no JSON.
Value parseJson(const std::string& name, std::string text);

}  // namespace schedcheck
