// What the plugins read when they judge the pending pods of a world. It is found by evaluating
// them on the world with blank objects added, so it is the same for in-tree plugins and a user's.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "checker/search/limits.hpp"
#include "model/world.hpp"
#include "reference/setup.hpp"

namespace schedcheck {

/// For each label or annotation that is read, the values that it is compared with.
using Vocabulary = std::map<Path, std::set<Symbol>>;

struct Survey {
  Vocabulary ofNodes;
  Vocabulary ofPlacedPods;
  Vocabulary ofNamespaces;
  /// By pending pod, of that pod itself.
  std::map<Name, Vocabulary> ofOwn;
  /// Names that a node's name is compared with.
  std::set<Symbol> nodeNames;
  std::set<Kind> listedKinds;
  std::set<Name> lookedUp;
  bool readsNodeConditions = false;

  bool reads(const Name& name) const {
    return listedKinds.contains(name.kind) || lookedUp.contains(name);
  }
};

/// Past the deadline it passes over the remaining pods.
Survey survey(const World& world, const Setup& setup, const search::Limits& limits);

}  // namespace schedcheck
