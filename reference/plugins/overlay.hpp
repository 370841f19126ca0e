// A plugin file describes the plugin without defects. An overlay changes it for some releases:
// first those of the file's `history`, and then those of its `defects`. docs/plugins.md has the
// format.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// Returns the overlays that apply to the release, in order. It also validates those that do not.
std::vector<const Document*> overlaysOf(const Document& file, const Release& release);

/// The combined effect of some overlays, apart from the functions that they redefine.
struct Overlay {
  explicit Overlay(const std::vector<const Document*>& overlays);

  /// By the name of a registration, the actions that it has instead. An empty list removes it.
  std::map<std::string, const Document*> actions;
  /// By the name of a registration, the resource that it has instead.
  std::map<std::string, const Document*> resources;
  /// By the name of a cache, the source that it has instead.
  std::map<std::string, const Document*> sources;
  std::set<Symbol> droppedRules;
  /// True if no registration has a hint function.
  bool unhinted = false;
};

}  // namespace schedcheck
