// The checks that rules.yaml refers to by name, because they are impossible or too long to write as
// expressions.
#pragma once

#include "model/api_server/resources.hpp"

namespace schedcheck {

/// A check of a field or a struct. The paths of its errors are relative to that value.
using Procedure = FieldErrors (*)(const Value&);

Procedure procedureNamed(const std::string& name);

}  // namespace schedcheck
