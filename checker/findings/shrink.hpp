// Makes a scenario smaller for as long as it keeps some quality.
#pragma once

#include <functional>

#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// Drops the configuration, plugins, the race or its beginning, objects, steps, and fields. `keeps`
/// is asked about candidates that may not even be valid.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& keeps);

}  // namespace schedcheck
