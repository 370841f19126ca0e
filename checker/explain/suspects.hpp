// Which known defects could have left a pod pending although it fits. A dump has no history, but a
// pod's PodScheduled condition says which plugins last rejected it, and the corpus shows which
// defects lose the wake-up of a pod that those plugins have rejected.
#pragma once

#include <map>

#include "model/scenario/scenario.hpp"
#include "model/scenario/world.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// For each pod that a scheduler has tried, the in-tree plugins that its condition's message names.
using LastRejectors = std::map<ObjectKey, std::vector<std::string>>;

/// No plugin reads the messages, so this has to be called before the world is redacted.
LastRejectors lastRejectorsIn(const World& world);

class Suspects {
 public:
  Suspects(const Release& release, const std::vector<Scenario>& cases);

  /// Returns the ids of the defects for these plugins.
  std::vector<std::string> of(const std::vector<std::string>& plugins) const;

 private:
  /// For each set of plugins that have rejected the pod of a case, the defects of those cases.
  std::map<std::set<std::string>, std::set<std::string>> byRejectors_;
};

}  // namespace schedcheck
