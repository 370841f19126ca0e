// Whether kube-scheduler would start with a configuration. docs/configuration.md has the rules.
#pragma once

#include <span>

#include "model/data/document.hpp"

namespace schedcheck::scheduler_config {

/// Fails unless each of these minor releases takes the configuration, and says which ones do.
/// A body, which has no apiVersion, stands for the same settings on every release, so it is refused
/// only if no release takes it. The same goes for any configuration if there are no `minors`.
/// `plugins` are the Plugin documents that come with it.
void requireAccepted(const Document& config, std::span<const Document> plugins,
                     std::span<const int> minors);

/// The same for every configuration among a command's inputs, in Lists, Worlds and Scenarios too.
/// The Plugin documents among the inputs count along with `plugins`.
void requireAllAccepted(std::span<const Document> inputs, std::span<const Document> plugins,
                        std::span<const int> minors);

}  // namespace schedcheck::scheduler_config
