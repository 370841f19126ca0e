// The reference as a target, at all three levels.
#pragma once

#include <memory>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// A target goes one way where the reference leaves a choice open: the position of one of the
/// runner's branches.
using Chooser = std::function<std::size_t(const ScenarioRunner&)>;

/// The plugin files join those of each case. With no chooser it takes the first branch.
std::unique_ptr<Target> referenceTarget(const Release& release, std::vector<Document> plugins = {},
                                        Chooser choose = {});

}  // namespace schedcheck::conformance
