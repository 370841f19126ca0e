// DefaultPreemption's choice of a node and of victims, after an attempt found no feasible node.
#pragma once

#include <vector>

#include "reference/attempt.hpp"

namespace schedcheck {

struct Candidate {
  Symbol node;
  /// Most important first.
  std::vector<RevId> victims;
};

struct DryRun {
  std::vector<Call> calls;
  /// Each outcome that some way of breaking ties leads to.
  std::vector<Candidate> choices;
  /// The plugins that rejected a node although every pod of lower priority was off it.
  PluginSet rejectors = 0;
  /// There is no choice, and some node ended in an error.
  bool failed = false;
  /// Victims tie in too many ways, and only one order of them was tried.
  bool partial = false;
};

DryRun runDryRun(const Profile& profile, const Catalog& catalog, const Attempt& attempt);

}  // namespace schedcheck
