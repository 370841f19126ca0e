// Asks Z3 for changes to one given cluster. Every object is a constant but the one that changes, so
// a query is small, and there is no bound on the number of objects.
#pragma once

#include <span>
#include <vector>

#include "checker/search/limits.hpp"
#include "reference/setup.hpp"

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

  const Setup& setup;
  const Object& pod;
  /// One of the pod's profile. It has to be a plugin file.
  PluginId plugin;
  std::span<const Object> objects;
  /// The nodes on which the other plugins accept the pod, or all nodes if there is none.
  std::set<Symbol> nodes;
};

struct ChangeAnswer {
  /// The object after each change that was found: at most one for each part that can change alone.
  std::vector<Object> objects;
  /// False if the solver gave up on some query.
  bool isSettled = true;
};

/// `target` is one of the objects. With no name, it stands for a new object of its kind.
ChangeAnswer synthesize(const ChangeQuestion& question, const Name& target,
                        ChangeQuestion::Goal goal, const search::Limits& limits);

}  // namespace schedcheck::prover
