// Computes what the controller of a workload does next: which pods it creates, and which it deletes
// to make way for them. One step covers all that the controller does before it waits for a new pod
// to become available. The logic follows upstream's controllers in pkg/controller.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/api/workload.hpp"

namespace schedcheck {

/// One step creates at most this many pods, except for a DaemonSet. Further replicas would be
/// equivalent to these, and would only make the input larger.
constexpr int maxReplicas = 50;

struct ControllerWrite {
  /// Terminate starts a graceful deletion, so the pod stays as a terminating one. Delete removes
  /// the pod, and is used where the controller waits until the pod is gone.
  enum class Verb : std::uint8_t { Create, Terminate, Delete };

  Verb verb{};
  /// The pod to terminate or delete.
  ObjectKey pod = {};
  /// For Create: the ordinal of a StatefulSet's new pod, or the node of a DaemonSet's new pod.
  int ordinal = 0;
  Symbol node = {};
};

struct RolloutStep {
  std::vector<ControllerWrite> writes;
  /// How many further pods the controller would create beyond `maxReplicas`.
  std::int64_t leftOut = 0;
  /// Why the controller does not replace the outdated pods on its own, or empty if it does.
  std::string whyHeld;
};

/// What a controller knows when it takes a step.
struct ControllerView {
  const Workload& workload;
  /// The workload's pods in the input, including terminating and finished ones.
  std::vector<const Object*> pods;
  /// How many pods are wanted by the ReplicaSets or Jobs in the input that the workload owns.
  std::int64_t delegated = 0;
  /// The nodes that are eligible for a DaemonSet.
  std::vector<Symbol> nodes;
  /// The minor version of the Kubernetes release.
  int minor = 0;
};

RolloutStep nextStep(const ControllerView& view);

}  // namespace schedcheck
