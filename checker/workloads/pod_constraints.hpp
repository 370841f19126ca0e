// Reads a pod's scheduling constraints straight from its manifest: where it may go, and which other
// pods affect that. These are heuristics that only guide the choice of what to explore. Every
// verdict comes from the plugins.
#pragma once

#include <span>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// The pods whose presence in a topology domain affects whether one pod fits there.
struct PodRelation {
  /// For Affinity and Conflict it matters whether a domain has any of the pods. A Conflict comes
  /// from anti-affinity or from a host port. For Spread it matters how many a domain has.
  enum class Type : std::uint8_t { Affinity, Conflict, Spread };

  /// Empty for a host port conflict, where the domain is a single node.
  Symbol topologyKey;
  Type type{};
  std::vector<const Object*> pods;
};

/// The pod's required terms under `side`, which is "podAffinity" or "podAntiAffinity".
std::span<const Value> requiredTerms(const Object& pod, Symbol side);
/// The pod's spread constraints that Filter enforces.
std::vector<Value> strictSpreads(const Object& pod);

/// Returns how the pod is related to the others: through its own required affinity, anti-affinity,
/// spread constraints and host ports, and through their required anti-affinity. Each relation has
/// at least one pod.
std::vector<PodRelation> relationsOf(const Object& pod, std::span<const Object* const> others);

/// Returns the topology keys of the pod's required affinity and anti-affinity terms, and of all its
/// spread constraints.
std::vector<Symbol> topologyKeysOf(const Object& pod);

/// Whether one of the pod's required affinity or anti-affinity terms names or selects the
/// namespace.
bool selectsNamespace(const Object& pod, const Object& space);

/// Whether the pod has a node selector, a required affinity of any kind, a DoNotSchedule spread
/// constraint, a host port, a toleration beyond the default ones, or an extended resource.
bool hasConstraints(const Object& pod);

/// Returns a key that is equal for equivalent pods, such as the replicas of one workload. It
/// ignores their names, the labels and claim names that differ from replica to replica, and their
/// nodes.
std::string equivalenceKey(const Object& pod, bool withAnnotations);

}  // namespace schedcheck
