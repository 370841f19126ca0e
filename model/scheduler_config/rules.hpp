// The rules that kube-scheduler applies as it starts, to a configuration that it has decoded. Each
// function fails with the place of the first breach.
#pragma once

#include "model/scheduler_config/decoding.hpp"

namespace schedcheck::scheduler_config {

/// The Plugin document of each plugin that the user brings, by name.
using UserPlugins = std::map<std::string, const Document*>;

/// settings.cpp: all but the profiles.
void checkSettings(const Document& config, const Dialect& dialect);

/// profiles.cpp: the profiles, and the plugins at their extension points.
void checkProfiles(const Document& config, const Dialect& dialect, const UserPlugins& own);

/// arguments.cpp: an entry of pluginConfig, whose `args` have not been decoded yet.
void checkArguments(const Document& entry, bool runsFit, const Dialect& dialect,
                    const UserPlugins& own);

}  // namespace schedcheck::scheduler_config
