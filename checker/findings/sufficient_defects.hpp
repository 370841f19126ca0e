// A scenario with a race spells out the scheduler's steps. Fixing an unrelated defect can add or
// remove a step, so that the script misses its race and the defect looks responsible. A search
// over the scenario's own objects and changes does not depend on the script.
#pragma once

#include "checker/findings/finding.hpp"

namespace schedcheck {

/// Drops each of the defects without which the others still cause a violation with the finding's
/// id.
std::vector<std::string> sufficientDefects(const Release& release, const Finding& finding,
                                           std::vector<std::string> defects);

}  // namespace schedcheck
