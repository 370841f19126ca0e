// Shrinks a failing scenario, in the manner of delta debugging: it keeps removing parts for as long
// as the scenario still fails.
#pragma once

#include <functional>

#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// Tries to remove the configuration, plugins, the race or its beginning, objects, steps and
/// fields. A candidate is adopted if `keeps` returns true for it. `keeps` has to cope with invalid
/// candidates. With `keepsFields`, it removes only fields on which no plugin's answer depends.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& keeps,
                bool keepsFields = false);

}  // namespace schedcheck
