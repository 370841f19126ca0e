// The reference scheduler as a Target, at the cluster, framework and queue levels. `serve`,
// `replay` and the differential tests use it.
#pragma once

#include <memory>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// A target shows one behaviour, but the reference makes nondeterministic choices. After each step
/// a Chooser returns the index of the runner's branch to follow.
using Chooser = std::function<std::size_t(const ScenarioRunner&)>;

/// `plugins` are loaded in addition to each case's own plugin files. Without a chooser, the target
/// always follows the first branch.
std::unique_ptr<Target> referenceTarget(const Release& release, std::vector<Document> plugins = {},
                                        Chooser choose = {});

}  // namespace schedcheck::conformance
