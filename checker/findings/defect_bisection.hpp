// Names the defects behind a failure, by switching defects off until it goes away.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "checker/trace/outcome.hpp"
#include "model/scenario/scenario.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// For a scenario that the release fails: each defect without which it passes, and each group of
/// them that has to go together. Empty if it fails with all of them off.
std::vector<std::string> blame(const Release& release, const Scenario& scenario);

using Passes = std::function<bool(const Release&)>;
std::vector<std::string> blame(const Release& release, const Passes& passes);

}  // namespace schedcheck
