// A run as the page draws it: a frame for each step, with all that there is to see after it.
#pragma once

#include "checker/findings/finding.hpp"

namespace schedcheck {

/// The scenario is run once more. Null if the finding is not about a run of the reference.
Value timelineOf(const Finding& finding);
Value timelineOf(const Release& release, const Scenario& scenario);

}  // namespace schedcheck
