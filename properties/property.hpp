// The catalogue of properties that a scheduler must satisfy, and the record of what a check has
// observed. The properties are general: none of them knows of any particular defect.
// docs/properties.md explains each.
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
  // These two concern a plugin rather than the scheduler, and are checked for a user's plugins.
  SkipSound,
  UnresolvableSound,
  /// This is checked whenever a plugin runs in another process.
  PluginBehaves,
  // These two are about waste. They are checked only on request.
  NoLeaks,
  PreemptsOnce,
  /// This stands for all the user's invariants, and is checked whenever there are some.
  Invariant,
};

struct PropertyInfo {
  Property property;
  std::string name;
  std::string statement;
  /// What has to happen in some run for the property to count as exercised. Without that, the
  /// property holds only vacuously.
  std::string premise;
};

const std::vector<PropertyInfo>& properties();
const PropertyInfo& info(Property property);

/// Throws an InputError that lists the known names if there is no such property.
Property findProperty(const std::string& name);

/// A set of properties, as bits.
using PropertySet = std::uint32_t;
constexpr PropertySet defaultProperties = (PropertySet{1} << toIndex(Property::SkipSound)) - 1;

constexpr PropertySet only(Property property) {
  return PropertySet{1} << static_cast<unsigned>(property);
}

constexpr PropertySet pluginProperties =
    only(Property::SkipSound) | only(Property::UnresolvableSound);

constexpr PropertySet optionalProperties = only(Property::NoLeaks) | only(Property::PreemptsOnce);

/// The properties with these names, or the default properties if the list is empty.
PropertySet findProperties(const std::vector<Document>& names);

/// Whether a violation of the property only costs time. Such a violation is reported as a note, and
/// does not fail a check.
constexpr bool isAdvice(Property property) {
  return property == Property::NoWastedWakeup;
}

struct Violation {
  Property property{};
  /// The part of the property's statement that is violated. It becomes part of the finding's id.
  const char* clause = "";
  /// A sentence for the user, with the placeholders {pod}, {node}, {plugin} and {cause}.
  const char* message = "";
  RevisionId pod{};
  Symbol plugin = {};
  Symbol node = {};
  Symbol cause = {};
  /// For an invariant: no step of the scheduler has broken it, but a change or the initial objects.
  bool isByChange = false;

  /// Whether two violations are equal apart from their pod and node. Each clause is a string
  /// literal that is written in one place, or the text of a Symbol, so comparing pointers is
  /// enough.
  bool isLike(const Violation& other) const {
    return property == other.property && clause == other.clause && plugin == other.plugin &&
           isByChange == other.isByChange;
  }
};

/// The clauses of plugin-behaves that compare a plugin with a new instance.
inline constexpr std::string_view staleStateClause = "stale-state";
inline constexpr std::string_view overAdmitsClause = "over-admits";
/// The same after an Unreserve for a pod whose binding only seemed to fail. This is advice.
inline constexpr std::string_view freesBoundPodClause = "frees-bound-pod";

constexpr const char* tooManyVictimOrders =
    "too many victims tie in priority and start time to try every order of them";

/// What the monitor has found in some states and steps.
struct Observations {
  PropertySet exercised = 0;
  /// The invariants whose premises have arisen, as bits by their positions in the setup.
  std::uint64_t premises = 0;
  SmallVector<Violation, 2> violations;
  /// A preemption had too many orders of tied victims, and only some of them were tried.
  bool partial = false;
  /// An unschedulable pod for which no-lost-wakeup cannot be decided, because Reserve or Permit
  /// admits it on only some of its feasible nodes.
  RevisionId partlyAdmitted = RevisionId::None;
  /// An unschedulable pod for which no-lost-wakeup cannot be decided, because it fits one node
  /// while a Filter returns an error on another.
  RevisionId withFilterError = RevisionId::None;

  /// The rule of the last rejection at PreEnqueue, Reserve or Permit.
  Symbol refusal;

  void exercise(Property property) { exercised |= only(property); }
  void violate(const Violation& violation) {
    exercise(violation.property);
    violations.push_back(violation);
  }
};

}  // namespace schedcheck
