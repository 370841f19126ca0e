// Checks whether kube-scheduler would start with a configuration. docs/configuration.md has the
// rules.
#pragma once

#include <span>

#include "model/data/document.hpp"

namespace schedcheck::scheduler_config {

/// Fails unless each of the minor releases accepts the configuration. The message says which
/// releases do. `plugins` are the Plugin documents that come with the configuration.
///
/// A body, which has no apiVersion, stands for the same settings on every release, so it is
/// rejected only if no release accepts it. The same holds for any configuration if `minors` is
/// empty.
void requireAccepted(const Document& config, std::span<const Document> plugins,
                     std::span<const int> minors);

/// Calls `requireAccepted` for every configuration among a command's inputs, including those inside
/// Lists, Worlds and Scenarios. The Plugin documents among the inputs count along with `plugins`.
void requireAllAccepted(std::span<const Document> inputs, std::span<const Document> plugins,
                        std::span<const int> minors);

}  // namespace schedcheck::scheduler_config
