// The admission plugins that an API server runs by default, and that mutate or reject a new pod in
// a way that a scheduler can see: LimitRanger, Priority, DefaultTolerationSeconds and RuntimeClass.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/api_server/change.hpp"

namespace schedcheck {

/// The decoded LimitRange objects, by namespace.
using LimitRanges = std::map<Symbol, std::vector<Value>>;

/// The result of admitting one pod.
struct Admitted {
  /// The pod with its defaults and all mutations, which are applied even if it is rejected.
  Object pod;
  /// Why the pod is rejected, or empty if it is accepted.
  std::string refusal = {};
  /// The pod names a RuntimeClass that is not in the input, so no RuntimeClass was applied.
  bool lacksRuntimeClass = false;
};

/// The objects that configure admission.
struct Admission {
  std::vector<Object> priorityClasses;
  /// The decoded RuntimeClass objects, by name.
  std::map<Symbol, Value> runtimeClasses;
  LimitRanges limitRanges;
  /// From 1.37, the resources at pod level get their defaults after those of the LimitRanges.
  bool completesPodLevel = true;

  /// Runs the admission plugins on a pod. It does not merge matchLabelKeys (see `asCreated`), and
  /// it leaves the priority unset if the pod's PriorityClass is missing.
  Admitted admit(const Object& pod) const;
};

std::span<const Value> rangesIn(const LimitRanges& ranges, Symbol ns);

/// Applies the LimitRanger to derived changes of these objects. A new pod gets the default
/// resources, and a creation or a resize that is out of range is dropped.
std::vector<Change> withinLimitRanges(std::vector<Change> changes, std::span<const Object> objects,
                                      const LimitRanges& ranges);

}  // namespace schedcheck
