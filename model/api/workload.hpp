// Workloads: Deployments, Jobs and the other resources from which a controller creates pods. A
// scheduler sees only those pods. workloads.yaml says where each kind has its pod templates, and
// what its controller adds to them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// A number of pods, or a percentage of the replicas.
struct IntOrPercent {
  int amount = 0;
  bool isPercent = false;

  int of(int replicas, bool roundsUp) const;
};

/// How a controller replaces the pods of an earlier template.
struct UpdateStrategy {
  /// With None, existing pods are never replaced, as in a Job. Unknown is for custom resources.
  enum class Type : std::uint8_t { None, RollingUpdate, Recreate, OnDelete, Unknown };

  Type type = Type::None;
  IntOrPercent maxSurge;
  IntOrPercent maxUnavailable;
  /// The pods of a StatefulSet below this ordinal keep their template.
  int partition = 0;
  bool isPaused = false;
  /// A StatefulSet with the policy OrderedReady waits for each pod before it touches the next.
  bool isOrdered = false;
};

/// One pod template of a workload. A custom resource can have several.
struct Workload {
  std::string kind;
  std::string apiVersion;
  /// Distinguishes the templates of one resource, such as "leader" and "worker".
  std::string role = {};
  /// The template as a pod that has the workload's name. Once the whole input is read, admission
  /// has been applied to it.
  Object pod;
  /// The template's node constraints before admission. A DaemonSet chooses its nodes by these.
  Object written = {};
  /// The number of pods that should exist at a time. For a DaemonSet, the nodes decide instead.
  int replicas = 1;
  /// If `replicas` is 0, the reason, such as "it is suspended".
  std::string whyIdle = {};
  int firstOrdinal = 1;
  /// The pods come in groups of this size, as those of each Job of a JobSet do.
  int groupSize = 1;
  /// The name and the labels that the controller gives a pod. They may contain those placeholders
  /// of workloads.yaml that differ from pod to pod, such as {index}.
  std::string podName;
  Value podLabels;
  /// A StatefulSet's volumeClaimTemplates.
  std::vector<Object> claims = {};
  Value selector = {};
  UpdateStrategy strategy = {};
  /// The workload's own controller, in the format of `text`, or empty if it has none.
  std::string controller;
  /// Whether workloads.yaml describes the kind. If not, its controller may add any label.
  bool isKnown = true;
  /// Whether the workload comes from a dump of a cluster.
  bool isStored = false;
  /// The location of the template.
  SourceLocation place;
  /// The workload's pods in the input, and those among them that were made from an older template.
  std::set<ObjectKey> pods = {};
  std::set<ObjectKey> outdated = {};

  /// Returns the workload's name for messages, such as "Deployment/shop/web".
  std::string text() const;
  /// Returns whether the kind is built into Kubernetes.
  bool isBuiltIn() const;
};

/// Returns one Workload for each pod template of the manifest. The result is empty for other kinds,
/// and for a manifest without a template, such as a patch.
std::vector<Workload> parseWorkloads(const Document& manifest, const std::string& kind);

/// Returns the pod's controller in the format of Workload::text, or "". With `throughReplicaSet`,
/// it returns the Deployment instead of its ReplicaSet, which it can tell from the ReplicaSet's
/// name.
std::string controllerOf(const Object& pod, bool throughReplicaSet = false);

/// Returns the pod with this ordinal as the controller creates it, before an API server applies
/// defaults.
Object podOf(const Workload& workload, int ordinal);
/// Returns a DaemonSet's pod for a node. If `node` is empty, the pod is not pinned to any node.
Object daemonOf(const Workload& workload, Symbol node);
/// Returns the pod with the tolerations that the DaemonSet controller adds.
Object withDaemonTolerations(const Object& pod);
/// Returns the node that a DaemonSet's pod is pinned to, and the pod without that node affinity.
/// Any other pod is returned unchanged, with an empty node name.
std::pair<Symbol, Object> withoutNodePin(const Object& pod);
/// Returns the PersistentVolumeClaims that a StatefulSet creates for one of its pods.
std::vector<Object> claimsOf(const Workload& workload, const Object& pod);
/// Returns the ReplicaSet through which a Deployment creates its pods.
Object replicaSetOf(const Workload& deployment);

}  // namespace schedcheck
