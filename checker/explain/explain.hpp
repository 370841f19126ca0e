// `explain`: says why each pending pod of a cluster is pending now. It makes one scheduling attempt
// for the pod, as a scheduler would that has seen every change, and searches no interleavings.
#pragma once

#include <functional>
#include <map>

#include "checker/explain/remedies.hpp"
#include "checker/explain/suspects.hpp"
#include "checker/findings/verdict.hpp"

namespace schedcheck {

/// The nodes that one plugin is the first to reject, for one cause.
struct NodeRejection {
  std::string plugin;
  std::string rule;
  /// A phrase about the node, such as "it has the taint gpu=true:NoSchedule".
  std::string cause;
  std::vector<std::string> nodes;
  /// The pods that the cause speaks of, on all of those nodes.
  std::set<ObjectKey> pods;
};

struct Explanation {
  enum class Outcome : std::uint8_t { Fits, Preempts, Unschedulable, Gated, Unknown };

  /// The pods that this explanation is for. No plugin can tell them apart.
  std::vector<ObjectKey> pods;
  Outcome outcome = Outcome::Unknown;
  /// A sentence that goes on from the pod's name.
  std::string summary = {};
  /// The largest come first.
  std::vector<NodeRejection> rejections = {};
  /// The causes for which every node would reject the pod, even if no earlier plugin did.
  std::vector<NodeRejection> everywhere = {};
  /// The nodes that the pod fits, or the one on which it preempts.
  std::vector<std::string> nodes = {};
  std::vector<std::string> victims = {};
  std::vector<Remedy> remedies = {};
  /// For a pod that fits: whether a scheduler has found it unschedulable before, and the defects of
  /// the release that could have lost its wake-up.
  bool hasFailedBefore = false;
  std::vector<std::string> suspects = {};
};

struct ExplainOptions {
  Release release = Release::named(defaultRelease());
  std::vector<Document> plugins;
  /// If this is not empty, only these pods are explained.
  std::vector<std::string> pods;
  LastRejectors lastRejectors;
  /// Returns scenarios that show the known defects. It is called only if some pod fits.
  std::function<std::vector<Scenario>()> cases;
  search::Options search;
};

struct ExplainReport : Report {
  std::vector<Explanation> results;
  /// The names of all nodes.
  std::vector<std::string> nodes;
};

/// The verdict is `holds` if every pod has an answer, and `inconclusive` otherwise.
ExplainReport explain(World world, const ExplainOptions& options);

}  // namespace schedcheck
