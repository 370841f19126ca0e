// The in-tree plugins whose work the reference does itself, or which only score.
#pragma once

#include <string>

#include "reference/plugins/plugin.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// Null if the name is none of theirs.
PluginPtr nativePlugin(const std::string& name, const Release& release);

}  // namespace schedcheck
