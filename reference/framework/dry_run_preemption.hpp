// DefaultPreemption's choice of a node and of victims, after an attempt has found no feasible node.
// This is findCandidates, DryRunPreemption and pickOneNodeForPreemption of
// pkg/scheduler/framework/preemption/preemption.go, and SelectVictimsOnNode of
// plugins/defaultpreemption.
//
// Upstream breaks ties by the order of maps, by an unstable sort and by a random offset. We return
// every outcome that some way of breaking them leads to.
#pragma once

#include <vector>

#include "reference/framework/find_nodes.hpp"

namespace schedcheck {

struct Candidate {
  Symbol node;
  /// The victims, most important first.
  std::vector<RevisionId> victims;
  std::size_t numPdbViolations = 0;
};

struct DryRun {
  std::vector<Call> calls;
  /// The candidates that upstream might choose.
  std::vector<Candidate> choices;
  /// All candidates that were compared. It is empty if upstream compares only a random sample.
  std::vector<Candidate> compared;
  /// The plugins that did not accept a node although every pod of lower priority was off it.
  PluginSet rejectors = 0;
  /// True if there is no candidate, and the dry run of some node ended in an error.
  bool failed = false;
  /// True if some choices are left out, because victims tie in too many ways or the snapshot is too
  /// large.
  bool partial = false;
};

DryRun dryRunPreemption(const Profile& profile, const Release& release,
                        const RevisionStore& revisions, const Attempt& attempt);

}  // namespace schedcheck
