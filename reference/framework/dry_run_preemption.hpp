// DefaultPreemption's choice of a node and of victims, after an attempt found no feasible node.
#pragma once

#include <vector>

#include "reference/framework/find_nodes.hpp"

namespace schedcheck {

struct Candidate {
  Symbol node;
  /// Most important first.
  std::vector<RevisionId> victims;
  std::size_t budgetsBroken = 0;
};

struct DryRun {
  std::vector<Call> calls;
  /// Each outcome that some way of breaking ties leads to.
  std::vector<Candidate> choices;
  /// All that the choice was made among; none if that is itself left to chance.
  std::vector<Candidate> compared;
  /// The plugins that did not accept a node although every pod of lower priority was off it.
  PluginSet rejectors = 0;
  /// There is no choice, and some node ended in an error.
  bool failed = false;
  /// Some choices are left out: victims tie in too many ways, or the snapshot is too large.
  bool partial = false;
};

DryRun runDryRun(const Profile& profile, const Release& release, const RevisionStore& revisions,
                 const Attempt& attempt);

}  // namespace schedcheck
