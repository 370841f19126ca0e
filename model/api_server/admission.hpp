// The admission plugins that an API server runs by default, and that alter or refuse a new pod in a
// way that a scheduler can see: LimitRanger, Priority, DefaultTolerationSeconds and RuntimeClass.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/api_server/change.hpp"

namespace schedcheck {

/// By namespace, as decoded.
using LimitRanges = std::map<Symbol, std::vector<Value>>;

struct Admitted {
  /// With the defaults, and with all that the plugins could add in spite of a refusal.
  Object pod;
  /// Empty if the pod is accepted.
  std::string refusal = {};
  /// It names a RuntimeClass that is not there, and has got nothing from one.
  bool lacksRuntimeClass = false;
};

struct Admission {
  std::vector<Object> priorityClasses;
  /// By name, as decoded.
  std::map<Symbol, Value> runtimeClasses;
  LimitRanges limitRanges;

  /// It leaves label keys unmerged, and a pod whose PriorityClass is missing without a priority.
  Admitted admit(const Object& pod) const;
};

std::span<const Value> rangesIn(const LimitRanges& ranges, Symbol space);

/// Derived changes as the LimitRanger lets them happen to these objects: a new pod gets the default
/// resources, and a new pod or a resize that is out of range is left out.
std::vector<Change> withinLimitRanges(std::vector<Change> changes, std::span<const Object> objects,
                                      const LimitRanges& ranges);

}  // namespace schedcheck
