// Finds the defects that are responsible for a failure, by bisection: defects of the release are
// turned off until the failure goes away.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "checker/trace/outcome.hpp"
#include "model/scenario/scenario.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// For a scenario that the release fails, the ids of the responsible defects. These are each defect
/// without which the scenario passes, and each group of defects that have to be turned off
/// together. The result is empty if the scenario fails with all defects off.
std::vector<std::string> responsibleDefects(const Release& release, const Scenario& scenario);

using Passes = std::function<bool(const Release&)>;
/// The same for any test of a release.
std::vector<std::string> responsibleDefects(const Release& release, const Passes& passes);

}  // namespace schedcheck
