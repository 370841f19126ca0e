// Asks the reference where one pod fits.
#pragma once

#include "checker/replay/scenario_runner.hpp"

namespace schedcheck::conformance {

/// The nodes to which the reference may bind this pending pod if no other pod is pending.
std::vector<Symbol> feasibleNodes(Testbed& testbed, const std::vector<Object>& objects,
                                  const ObjectKey& pod);

}  // namespace schedcheck::conformance
