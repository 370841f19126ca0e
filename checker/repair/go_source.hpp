// Writes the registrations and hints of a plugin file as a Go file, in the style of upstream's
// plugins. It declares the type `Hints`, which a plugin embeds to get its EventsToRegister.
#pragma once

#include "checker/repair/go_types.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::repair {

/// Throws NotInGo if a hint has no translation.
std::string goSourceOf(const CompiledPlugin& plugin, const Release& release);

}  // namespace schedcheck::repair
