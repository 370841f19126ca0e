// An execution written down as a scenario, and what it takes for a real API server to accept one.
#pragma once

#include "checker/execution.hpp"
#include "model/scenario.hpp"

namespace schedcheck {

/// With no expectation yet. Unless `manual`, it has only the changes. Of a run that never ends it
/// has the prefix, and then asks for liveness.
Scenario transcribe(const Testbed& testbed, const Execution& execution, bool manual);

/// Shrinking drops the creation of a namespace, since the reference can do without it.
void createNamespaces(Scenario& scenario);

bool isPortable(const Scenario& scenario);

}  // namespace schedcheck
