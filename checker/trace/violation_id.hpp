// Sorts a violation into its kind. A check reports one finding per kind.
#pragma once

#include <string>

#include "checker/trace/trace.hpp"

namespace schedcheck {

struct ViolationId {
  Property property{};
  std::string plugin;
  /// For a pod that stays parked, the plugin's rule that the change resolved. Otherwise the clause
  /// of the property.
  std::string rule;
  /// For a pod that stays parked, the kind of the change that lifted that rejection.
  std::string change;

  /// "no-lost-wakeup/InterPodAffinity/anti-affinity/Pod-deleted". It does not depend on the names
  /// in the input, on the release, or on the run that shows the violation.
  std::string id() const;
  auto operator<=>(const ViolationId&) const = default;
};

/// "Node relabelled". An absent object is null, and `isOwn` says that it is the parked pod.
std::string changeKind(const Object* before, const Object* after, bool isOwn);

/// The controller of the pod, such as "Deployment/shop/web", or else the pod itself.
std::string workloadOf(const Object* pod);

/// Whether two violations that look alike can be of different kinds.
bool dependsOnHistory(Property property);

/// The execution ends at the violation.
ViolationId classify(const Testbed& testbed, const Trace& execution, const Violation& violation);

}  // namespace schedcheck
