// The controllers' kinds: Deployment, ReplicaSet, ReplicationController, StatefulSet, Job, CronJob
// and DaemonSet. No scheduler sees them, but each stands for pods.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/object.hpp"

namespace schedcheck {

struct Workload {
  std::string kind;
  /// Its template, under the workload's own name.
  Object pod;
  /// How many pods it wants at a time. A DaemonSet's follow from the nodes.
  int replicas = 1;
  int firstOrdinal = 0;
  bool isIndexed = false;
  /// A StatefulSet's volumeClaimTemplates.
  std::vector<Object> claims;
  Value selector;
  /// As `text` names it, or empty.
  std::string controller;

  /// "Deployment/shop/web"
  std::string text() const;
};

/// None for another kind, and for a manifest with no template, such as a patch.
std::optional<Workload> parseWorkload(const Document& manifest, const std::string& kind);

/// The name of the object's controller as Workload::text has it, or empty. The ReplicaSet of a
/// Deployment is named after it, so with `throughReplicaSet` the Deployment can be told.
std::string controllerOf(const Object& pod, bool throughReplicaSet = false);

/// The pod that the controller creates, before an API server gives it defaults.
Object podOf(const Workload& workload, int ordinal);
/// That of a DaemonSet for a node, or for any node if there is no name.
Object daemonOf(const Workload& workload, Symbol node);
/// The node that a DaemonSet's pod is tied to, if any, and the pod without that tie.
std::pair<Symbol, Object> untied(const Object& pod);
/// The claims that a StatefulSet creates for its pod.
std::vector<Object> claimsOf(const Workload& workload, const Object& pod);
/// What a Deployment creates its pods through.
Object replicaSetOf(const Workload& deployment);

}  // namespace schedcheck
