// Classifies a violation. Many runs show the same underlying problem, so each violation gets an id
// that names its cause, and a check reports one finding for each id.
#pragma once

#include <string>

#include "checker/trace/trace.hpp"

namespace schedcheck {

struct ViolationId {
  Property property{};
  std::string plugin;
  /// For a lost wake-up or preemption, the plugin's rule that had rejected the pod. For any other
  /// violation, the clause of the property.
  std::string rule;
  /// For a lost wake-up or preemption, the kind of the change that resolved the rejection.
  std::string change;

  /// The id as text, such as "no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted". It does
  /// not depend on the names in the input, on the release, or on the run that shows the violation.
  std::string id() const;
  auto operator<=>(const ViolationId&) const = default;
};

/// The kind of a change, such as "Node relabelled". An absent object is null. `isOwn` says that the
/// object is the pod whose wake-up was lost.
std::string changeKind(const Object* before, const Object* after, bool isOwn);

/// The controller of the pod, such as "Deployment/shop/web", or else the pod itself.
std::string workloadOf(const Object* pod);

/// Whether the id of a violation depends on the run that led to it. This is true for lost wake-ups
/// and lost preemptions.
bool dependsOnHistory(Property property);

/// Whether a retry among these API objects would schedule the pod or, if the property is
/// no-lost-preemption, start a preemption for it.
bool wouldRetryHelp(const Oracle& oracle, Property property, RevisionId pod, ObjectSetId api);

/// Computes the id of a violation, from a trace that ends in it. For a lost wake-up, the id names
/// the last change that the pod's attempt had not seen and without which the pod would not fit.
ViolationId classify(const Testbed& testbed, const Trace& trace, const Violation& violation);

}  // namespace schedcheck
