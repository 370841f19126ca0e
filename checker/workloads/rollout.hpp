// What the controller of a workload does next: which pods it creates, and which it deletes first.
// A step lasts until the controller waits for a new pod to become available.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/api/workload.hpp"

namespace schedcheck {

/// More pods of one workload would be checked as alike, and only make the input larger.
constexpr int maxReplicas = 50;

struct ControllerWrite {
  /// Terminate starts a graceful deletion. Delete is one whose end the controller waits for.
  enum class Verb : std::uint8_t { Create, Terminate, Delete };

  Verb verb{};
  /// The pod that goes.
  ObjectKey pod = {};
  /// The number of a StatefulSet's new pod, or the node of a DaemonSet's.
  int ordinal = 0;
  Symbol node = {};
};

struct RolloutStep {
  std::vector<ControllerWrite> writes;
  /// How many more pods it creates than `maxReplicas`.
  std::int64_t leftOut = 0;
  /// Why it will not replace the pods of another template by itself, if it will not.
  std::string whyHeld;
};

struct ControllerView {
  const Workload& workload;
  /// Its pods in the input, with the terminating and the finished ones.
  std::vector<const Object*> pods;
  /// How many pods the ReplicaSets or Jobs that it owns in the input want.
  std::int64_t delegated = 0;
  /// The nodes that are eligible for a DaemonSet.
  std::vector<Symbol> nodes;
  /// That of the release.
  int minor = 0;
};

RolloutStep nextStep(const ControllerView& view);

}  // namespace schedcheck
