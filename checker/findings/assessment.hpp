// Says how much a finding matters, which everyday event sets it off, which field of the user's pod
// it depends on, and what makes it go away. Each claim about a field or a release is checked by
// replaying the finding's scenario.
#pragma once

#include "checker/findings/finding.hpp"

namespace schedcheck {

/// With `mayReplay` false, the result has only the severity and the trigger.
Assessment assess(const Finding& finding, bool mayReplay);

}  // namespace schedcheck
