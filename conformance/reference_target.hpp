// The reference as a target, at all three levels.
#pragma once

#include <memory>

#include "conformance/target.hpp"

namespace schedcheck::conformance {

/// A target goes one way where the reference leaves a choice open. `choice` says which, counting
/// round. The plugin files join those of each case.
std::unique_ptr<Target> referenceTarget(const Release& release, std::vector<Document> plugins = {},
                                        std::size_t choice = 0);

}  // namespace schedcheck::conformance
