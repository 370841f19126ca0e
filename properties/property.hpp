// What must hold of a scheduler, by name. No property knows of any defect.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/api_server/revision_store.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

enum class Property : std::uint8_t {
  NoLostWakeup,
  SkipBypassesFilter,
  NoPreemptionWhenUnresolvable,
  PreFilterBeforeFilter,
  VerdictSound,
  PreemptionHappens,
  NoLostPreemption,
  GateRespected,
  OnePlace,
  NoInFlightLeak,
  RejectorsRecorded,
  HintsRespected,
  NoWastedWakeup,
  ErrorsRetried,
  RoomAccounted,
  GaugesMatch,
  EventuallyScheduled,
  // These two judge a plugin rather than a scheduler, and are checked for a user's plugins.
  SkipSound,
  UnresolvableSound,
  /// Checked whenever a plugin is remote.
  PluginBehaves,
};

struct PropertyInfo {
  Property property;
  std::string name;
  std::string statement;
  /// What has to happen for the property to count as exercised.
  std::string witness;
};

const std::vector<PropertyInfo>& properties();
const PropertyInfo& info(Property property);

/// Fails with the known names if there is no such property.
Property findProperty(const std::string& name);

/// A set of properties, as bits.
using PropertySet = std::uint32_t;
constexpr PropertySet defaultProperties = (PropertySet{1} << number(Property::SkipSound)) - 1;

constexpr PropertySet only(Property property) {
  return PropertySet{1} << static_cast<unsigned>(property);
}

constexpr PropertySet pluginProperties =
    only(Property::SkipSound) | only(Property::UnresolvableSound);

/// The default ones, if there is no name.
PropertySet findProperties(const std::vector<Document>& names);

/// A breach of it costs time, not correctness, and does not fail a check.
constexpr bool isAdvice(Property property) {
  return property == Property::NoWastedWakeup;
}

struct Violation {
  Property property{};
  /// Which part of the property's statement.
  const char* clause = "";
  /// A sentence that may speak of {pod}, {node} and {plugin}.
  const char* message = "";
  RevisionId pod{};
  Symbol plugin = {};
  Symbol node = {};

  /// The same but for the pod and the node.
  bool isLike(const Violation& other) const {
    return property == other.property && clause == other.clause && plugin == other.plugin;
  }
};

constexpr const char* tooManyVictimOrders =
    "too many victims tie in priority and start time to try every order of them";

struct Observations {
  PropertySet exercised = 0;
  SmallVector<Violation, 2> violations;
  /// The step left out some of its open choices.
  bool partial = false;
  /// A parked pod that no-lost-wakeup cannot judge: Reserve or Permit admits it on only some of its
  /// feasible nodes, or it fits one node while a Filter errs on another.
  RevisionId partlyAdmitted = RevisionId::None;
  RevisionId erring = RevisionId::None;

  void exercise(Property property) { exercised |= only(property); }
  void violate(const Violation& violation) {
    exercise(violation.property);
    violations.push_back(violation);
  }
};

}  // namespace schedcheck
