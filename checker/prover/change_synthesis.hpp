// Asks Z3 for changes to one concrete cluster that have a given effect on one plugin. `check` uses
// this to find changes that its heuristics miss. Only the objects that may change are symbolic and
// all others are constants, so the number of objects is not bounded.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "checker/search/limits.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck::prover {

struct SynthesisQuery {
  /// The effect that the last change must have.
  enum class Goal : std::uint8_t {
    /// The plugin accepts the pod on a node where it rejected the pod before.
    Resolves,
    /// The change resolves a rejection, and no hint of the plugin returns Queue for it.
    ResolvesSilently,
    /// The plugin rejects the pod on every node.
    Blocks,
    /// The change blocks the pod, and no hint of the plugin would return Queue if it were undone.
    BlocksSilently,
  };

  const SchedulerSetup& setup;
  const Object& pod;
  /// A plugin of the pod's profile, which must be a plugin file.
  PluginId plugin;
  std::span<const Object> objects;
  /// The existing nodes that the goal is about: those on which the other plugins accept the pod, or
  /// all nodes if there is no such node.
  std::set<Symbol> nodes;
};

/// One write to the API server. `before` is empty for a creation, and `after` for a deletion.
struct Write {
  std::optional<Object> before;
  std::optional<Object> after;
};
using WriteSequence = std::vector<Write>;

struct SynthesisResult {
  /// At most one solution for each kind of last step.
  std::vector<WriteSequence> solutions;
  /// False if the solver gave up on some query.
  bool isComplete = true;
};

/// Finds sequences of `steps` changes whose last change achieves the goal. Each step changes one of
/// the targets, and a target without a name stands for a new object of its kind.
///
/// If `steps` is 1, there must be exactly one target, and it is not deleted. With more steps, the
/// plugin must reject the pod on every node before the last one.
SynthesisResult synthesize(const SynthesisQuery& question, const std::vector<ObjectKey>& targets,
                           int steps, SynthesisQuery::Goal goal, const search::Limits& limits);

}  // namespace schedcheck::prover
