// Conversion between Values and JSON text.
#pragma once

#include <string>

#include "model/data/document.hpp"

namespace schedcheck {

std::string compactJson(const Value& value);
std::string indentedJson(const Value& value);

/// Returns the Document that results from parsing the value's JSON as a file of this name.
Document documentOf(const std::string& name, const Value& value);

/// Parses JSON, and returns null for an empty text. Error messages use `name` as the file name.
Value parseJson(const std::string& name, std::string text);

}  // namespace schedcheck
