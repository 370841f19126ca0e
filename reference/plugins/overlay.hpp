// How a plugin file differs in one release: by its `history`, and then by its `defects`.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/data/document.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// The overlays that apply, in order. It checks those that do not apply, too.
std::vector<const Document*> overlaysOf(const Document& file, const Release& release);

/// What they come to, apart from their functions.
struct Overlay {
  explicit Overlay(const std::vector<const Document*>& overlays);

  /// Other actions for named registrations; an empty list drops the registration.
  std::map<std::string, const Document*> actions;
  /// And the resource that it has instead.
  std::map<std::string, const Document*> resources;
  std::set<Symbol> droppedRules;
  /// No registration has a function.
  bool unhinted = false;
};

}  // namespace schedcheck
