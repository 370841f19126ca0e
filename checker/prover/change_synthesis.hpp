// Asks Z3 for changes to one given cluster. Every object is a constant but those that may change,
// so there is no bound on the number of objects.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "checker/search/limits.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck::prover {

struct ChangeQuestion {
  enum class Goal : std::uint8_t {
    /// The plugin accepts the pod on a node where it did not.
    Resolves,
    /// The same, and none of its hints queues the pod.
    ResolvesSilently,
    /// It rejects the pod on every node.
    Blocks,
    /// The same, and none of its hints would queue the pod if the change were undone.
    BlocksSilently,
  };

  const SchedulerSetup& setup;
  const Object& pod;
  /// One of the pod's profile. It has to be a plugin file.
  PluginId plugin;
  std::span<const Object> objects;
  /// The nodes on which the other plugins accept the pod, or all nodes if there is none.
  std::set<Symbol> nodes;
};

/// A creation has no object before it, and a deletion none after.
struct Write {
  std::optional<Object> before;
  std::optional<Object> after;
};
using Route = std::vector<Write>;

struct ChangeAnswer {
  /// At most one for each way to take the last step.
  std::vector<Route> routes;
  /// False if the solver gave up on some query.
  bool isSettled = true;
};

/// Each step changes one of the targets, and the goal is that of the last step. A target without a
/// name stands for a new object of its kind. A step that is alone has one target, and deletes
/// nothing. After an earlier step, the plugin has to reject the pod on every node.
ChangeAnswer synthesize(const ChangeQuestion& question, const std::vector<ObjectKey>& targets,
                        int steps, ChangeQuestion::Goal goal, const search::Limits& limits);

}  // namespace schedcheck::prover
