// The validation that kube-scheduler applies to a decoded configuration as it starts. Each function
// fails at the first violation.
#pragma once

#include "model/scheduler_config/decoding.hpp"

namespace schedcheck::scheduler_config {

/// The Plugin document of each plugin that the user supplies, by name.
using UserPlugins = std::map<std::string, const Document*>;

/// Checks everything outside the profiles (settings.cpp).
void checkSettings(const Document& config, const Dialect& dialect);

/// Checks the profiles, and the plugins at their extension points (profiles.cpp).
void checkProfiles(const Document& config, const Dialect& dialect, const UserPlugins& userPlugins);

/// Decodes and checks the `args` of one entry of pluginConfig (arguments.cpp). `runsFit` says
/// whether the profile enables NodeResourcesFit.
void checkArguments(const Document& entry, bool runsFit, const Dialect& dialect,
                    const UserPlugins& userPlugins);

}  // namespace schedcheck::scheduler_config
