// Finds out how long a pod that has lost its wake-up waits, by running its scenario on.
#pragma once

#include "checker/findings/reproduce.hpp"

namespace schedcheck {

/// Sets the finding's delay, and ends its summary accordingly. `run` is where the finding is from.
void measureDelay(const Reproduction& run, Finding& finding, std::size_t stateLimit);

}  // namespace schedcheck
