// Values as JSON text.
#pragma once

#include <string>

#include "model/value.hpp"

namespace schedcheck {

std::string compactJson(const Value& value);
std::string indentedJson(const Value& value);

}  // namespace schedcheck
