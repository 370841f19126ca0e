// Plugins that are written as files. docs/plugins.md describes the format.
#pragma once

#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "reference/plugins/plugin.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// Checks and compiles a Plugin document, with the release's overlays.
/// `arguments` is the `args` that a profile gives it, or null.
PluginPtr loadPlugin(const Document& file, const Document& arguments, const Release& release,
                     ArgumentCheck check = ArgumentCheck::Made);

/// The same for an in-tree plugin; null if there is none of that name.
PluginPtr loadInTreePlugin(const std::string& name, const Document& arguments,
                           const Release& release);

/// The documents of the in-tree plugins, which are embedded in the program.
const std::vector<Document>& inTreePluginFiles();

/// Files from the command line, and those of a scenario or a world that have other names.
std::vector<Document> combinePlugins(const std::vector<Document>& given,
                                     const std::vector<Document>& embedded);

}  // namespace schedcheck
