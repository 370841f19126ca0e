// The nodes of a large input as one pod sees them: what each plugin says of each, and which of the
// placed pods have a hand in that. Nodes that agree in both are of one kind.
#pragma once

#include <string>
#include <vector>

#include "checker/slicing/pod_selection.hpp"

namespace schedcheck {

struct Site {
  const Object* node = nullptr;
  std::vector<const Object*> pods;
  /// The plugins' verdicts as a text, which is empty if all accept.
  std::string verdicts;
  std::size_t objections = 0;
  /// All that keep the pod off the node, also at PreEnqueue, Reserve or Permit.
  PluginSet rejectors = 0;
  /// The plugin that an attempt would record, or none.
  PluginId firstRejector = noPlugin;
  /// Pods, here or elsewhere in a domain of this node, whose going or changing may turn a verdict.
  std::vector<const Object*> linchpins;
  /// Whether some such group is too large for that.
  bool isEntrenched = false;
  /// Each such group, if it is tied by a domain.
  std::vector<std::shared_ptr<const std::vector<const Object*>>> crowds;
  /// On one node that the pod would choose to preempt on, whom it would evict. With a second such
  /// node a search has fifty times the states.
  std::vector<const Object*> victims;
  /// The labels of which one, if it were changed, would let the pod in.
  std::string cures;
  /// How many pods its spread constraints count in the domains of this node.
  std::size_t load = 0;
  std::string kind;
};

/// Those pods, on one node, that a few changes to them could matter.
constexpr std::size_t mostLinchpins = 2;

/// In the order of the input. They point into the setting.
std::vector<Site> takeCensus(const PodContext& setting, const SchedulerSetup& setup,
                             const search::Limits& limits);

/// The verdicts as Site has them.
std::string textOf(const std::vector<Status>& verdicts);

}  // namespace schedcheck
