// Workloads: the kinds that no scheduler sees, but from which a controller creates pods.
// workloads.yaml says where each kind has its pod templates, and what its controller adds to them.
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
  /// With None the pods stay, as those of a Job do. Unknown is for custom resources.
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
  /// Tells the templates of one resource apart, such as "leader" and "worker".
  std::string role;
  /// Its template, under the workload's own name. Once the input is read, it has been admitted.
  Object pod;
  /// The template as it was written. A DaemonSet chooses its nodes by this one.
  Object written;
  /// How many pods it wants at a time. A DaemonSet's follow from the nodes.
  int replicas = 1;
  /// If it wants none, why: "it is suspended".
  std::string whyIdle;
  int firstOrdinal = 1;
  /// Its pods come in groups of this size, as those of each Job of a JobSet do.
  int groupSize = 1;
  /// The name and the labels that the controller gives a pod, with the placeholders of
  /// workloads.yaml that differ from pod to pod.
  std::string podName;
  Value podLabels;
  /// A StatefulSet's volumeClaimTemplates.
  std::vector<Object> claims;
  Value selector;
  UpdateStrategy strategy;
  /// As `text` names it, or empty.
  std::string controller;
  /// Whether workloads.yaml describes the kind. If not, its controller may add any label.
  bool isKnown = true;
  /// It comes from an API server.
  bool isStored = false;
  /// Where its template stands.
  SourceLocation place;
  /// Its pods in the input, and those of them that are of another template.
  std::set<ObjectKey> pods;
  std::set<ObjectKey> outdated;

  /// "Deployment/shop/web"
  std::string text() const;
  /// Whether Kubernetes itself has the kind.
  bool isBuiltIn() const;
};

/// None for another kind, and for a manifest with no template, such as a patch.
std::vector<Workload> parseWorkloads(const Document& manifest, const std::string& kind);

/// The name of the object's controller as Workload::text has it, or empty. The ReplicaSet of a
/// Deployment is named after it, so with `throughReplicaSet` the Deployment can be told.
std::string controllerOf(const Object& pod, bool throughReplicaSet = false);

/// The pod that the controller creates, before an API server gives it defaults.
Object podOf(const Workload& workload, int ordinal);
/// That of a DaemonSet for a node, or for any node if there is no name.
Object daemonOf(const Workload& workload, Symbol node);
/// The pod with the tolerations that the DaemonSet controller adds.
Object withDaemonTolerations(const Object& pod);
/// The node that a DaemonSet's pod is tied to, if any, and the pod without that tie.
std::pair<Symbol, Object> withoutNodePin(const Object& pod);
/// The claims that a StatefulSet creates for its pod.
std::vector<Object> claimsOf(const Workload& workload, const Object& pod);
/// What a Deployment creates its pods through.
Object replicaSetOf(const Workload& deployment);

}  // namespace schedcheck
