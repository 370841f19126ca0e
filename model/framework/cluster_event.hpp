// Cluster events, as in upstream's framework.ClusterEvent. The same type describes an event that a
// change emits and the events that a plugin registers for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// Upstream's ActionType, with the same bits. The exact values matter, because `matches` compares
/// them as numbers.
using ActionType = std::uint16_t;

namespace action {
constexpr ActionType add = 1;
constexpr ActionType remove = 2;
constexpr ActionType nodeAllocatable = 4;
constexpr ActionType nodeLabel = 8;
constexpr ActionType nodeTaint = 16;
constexpr ActionType nodeCondition = 32;
constexpr ActionType nodeAnnotation = 64;
constexpr ActionType nodeDeclaredFeature = 128;
constexpr ActionType nodePreemptionPolicy = 256;
constexpr ActionType podLabel = 512;
constexpr ActionType podScaleDown = 1024;
constexpr ActionType podScaleUp = 2048;
constexpr ActionType podToleration = 4096;
constexpr ActionType podGatesEliminated = 8192;
constexpr ActionType podGeneratedClaim = 16384;
constexpr ActionType update = 32764;
constexpr ActionType all = 32767;
}  // namespace action

/// Together with a Kind, a Scope gives upstream's EventResource, which divides pods into assigned
/// and unschedulable ones.
enum class Scope : std::uint8_t { Whole, AssignedPod, UnschedulablePod, Wildcard };

struct ClusterEvent {
  Kind kind{};
  Scope scope = Scope::Whole;
  ActionType actions = 0;

  static constexpr ClusterEvent wildcard() { return {Kind{}, Scope::Wildcard, action::all}; }
  static constexpr ClusterEvent assignedPod(ActionType what) {
    return {Kind::Pod, Scope::AssignedPod, what};
  }

  bool isWildcard() const { return *this == wildcard(); }
  /// Returns whether a plugin that registers for this event is consulted about the incoming one.
  bool matches(ClusterEvent incoming) const;
  /// These return the resource and the actions as a plugin file spells them.
  std::string resource() const;
  std::vector<std::string> actionNames() const;
  /// Returns a name such as "AssignedPod/Delete".
  std::string text() const;
  auto operator<=>(const ClusterEvent&) const = default;
};

/// Parses the name of an action that applies to this kind or, if no kind is given, to any kind.
ActionType parseAction(const Document& name, std::optional<Kind> kind);

/// Reads a registration's resource ("Node", "AssignedPod", "*") and its list of actions.
ClusterEvent parseEvent(const Document& resource, const Document& actions);

}  // namespace schedcheck
