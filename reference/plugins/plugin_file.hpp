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

/// Loads an in-tree plugin in the same way. Returns null if there is no file of that name.
PluginPtr loadInTreePlugin(const std::string& name, const Document& arguments,
                           const Release& release);

/// The documents of the in-tree plugins, which are embedded in the program.
const std::vector<Document>& inTreePluginFiles();

/// Returns the `given` files, which are from the command line, and those `embedded` in a scenario
/// or a world that have other names.
std::vector<Document> combinePlugins(const std::vector<Document>& given,
                                     const std::vector<Document>& embedded);

/// Whether the in-tree plugin of this name has a defect in the release that changes which nodes its
/// Filter accepts.
bool hasFilterDefect(const std::string& name, const Release& release);

/// Whether the plugin file is for this release. One without `releases` is for all.
bool describes(const Document& file, const Release& release);

}  // namespace schedcheck
