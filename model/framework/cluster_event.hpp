// Cluster events as the queue sees them, and the registrations that they match.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// Upstream's ActionType, bit for bit: matching compares the numbers.
using Actions = std::uint16_t;

namespace action {
constexpr Actions add = 1;
constexpr Actions remove = 2;
constexpr Actions nodeAllocatable = 4;
constexpr Actions nodeLabel = 8;
constexpr Actions nodeTaint = 16;
constexpr Actions nodeCondition = 32;
constexpr Actions nodeAnnotation = 64;
constexpr Actions podLabel = 128;
constexpr Actions podScaleDown = 256;
constexpr Actions podToleration = 512;
constexpr Actions podGatesEliminated = 1024;
constexpr Actions podGeneratedClaim = 2048;
constexpr Actions update = 4092;
constexpr Actions all = 4095;
}  // namespace action

/// Narrows a Kind to upstream's EventResource.
enum class Scope : std::uint8_t { Whole, AssignedPod, UnschedulablePod, Wildcard };

struct Event {
  Kind kind{};
  Scope scope = Scope::Whole;
  Actions actions = 0;

  static constexpr Event wildcard() { return {Kind{}, Scope::Wildcard, action::all}; }
  static constexpr Event assignedPod(Actions what) { return {Kind::Pod, Scope::AssignedPod, what}; }

  bool isWildcard() const { return *this == wildcard(); }
  /// Whether a registration for this event is asked about the incoming one.
  bool matches(Event incoming) const;
  /// As a registration names them.
  std::string resource() const;
  std::vector<std::string> actionNames() const;
  /// "AssignedPod/Delete"
  std::string text() const;
  auto operator<=>(const Event&) const = default;
};

/// Reads the name of an action that can happen to this kind or, with none, to any.
Actions parseAction(const Document& name, std::optional<Kind> kind);

/// Reads a registration's resource ("Node", "AssignedPod", "*") and its list of actions.
Event parseEvent(const Document& resource, const Document& actions);

}  // namespace schedcheck
