// The data behind the timeline on the HTML page. A timeline has one frame for each step of a trace,
// with the queues, the nodes and each plugin's result on each node as they are after that step.
#pragma once

#include "checker/findings/finding.hpp"

namespace schedcheck {

/// Runs the finding's scenario again to record its frames. The result is null if the finding has no
/// trace on the reference, or if the violation cannot be reproduced.
Value timelineOf(const Finding& finding);
/// Replays the scenario to record its frames. The result is null if the run has no steps.
Value timelineOf(const Release& release, const Scenario& scenario);

}  // namespace schedcheck
