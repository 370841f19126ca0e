// The in-tree plugins that have no plugin file. The reference does the work of PrioritySort,
// DefaultBinder and DefaultPreemption itself, and the others only score.
#pragma once

#include <string>

#include "reference/plugins/plugin.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// Returns null if the name is not that of such a plugin.
PluginPtr builtInPlugin(const std::string& name, const Release& release);

}  // namespace schedcheck
