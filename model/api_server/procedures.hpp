// The checks of rules.yaml that its expressions cannot state, or could only state at length.
#pragma once

#include "model/api_server/resources.hpp"

namespace schedcheck {

/// It is given a field or a struct, and the paths of its flaws start there.
using Procedure = Flaws (*)(const Value&);

Procedure procedureNamed(const std::string& name);

}  // namespace schedcheck
