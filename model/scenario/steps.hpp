// The steps of a scenario: what is done to a scheduler, and what is expected of it.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/api_server/change.hpp"
#include "model/framework/cluster_event.hpp"

namespace schedcheck {

struct Expectation {
  enum class Is : std::uint8_t { Pending, Bound, Terminating };

  Name pod;
  Is is{};
  /// The nodes that the pod may be on; empty allows any.
  std::vector<Symbol> on;
  Place place;

  std::string text() const;
};

const std::vector<std::string>& podStateNames();

/// No step so far has violated the property.
struct Holds {
  std::string property;
  Place place;
};

/// At the manual pace the scheduler takes only the steps that the scenario names.
struct Pace {
  bool manual = false;
};

/// How a scenario names one step of the scheduler.
struct StepName {
  std::string action;
  /// A pod, or a listener.
  std::string of;
  /// For a step with several outcomes, which.
  std::string choice;

  std::string text() const;
  bool operator==(const StepName&) const = default;
};

struct Run {
  StepName step;
  /// Passed over if the scheduler cannot take it.
  bool optional = false;
  Place place;
};

constexpr int longestWait = 3600;

/// Time passes, with the pool flush on.
struct Wait {
  int seconds = 0;
};

/// Forces a race: a pod stops at some point of its way, while later steps go on.
struct Hold {
  enum class Verb : std::uint8_t { Begin, Resume, Fail };
  enum class At : std::uint8_t { Filter, Preempt, Failure, Requeue, Status, Evict, Permit, Bind };

  Verb verb{};
  Name pod;
  At at{};
  Place place;

  bool isSameAs(const Hold& other) const { return pod == other.pod && at == other.at; }
  const std::string& point() const;
  /// Why it cannot end, if the pod is not there.
  std::string missed() const;
};

/// A step that has the type of its row in steps.yaml.
struct TypedStep {
  Symbol verb;
  Value body;
  /// The pod that it is about, if it names one.
  std::optional<Name> pod = {};
  Place place = {};
};

/// One call to the queue.
struct Operation : TypedStep {
  /// For `event`.
  Event event = {};
};

/// An expectation about what cannot be seen in a pod's phase and node.
struct Inspection : TypedStep {};

using ScenarioStep =
    std::variant<Change, Expectation, Holds, Pace, Run, Wait, Hold, Operation, Inspection>;

ScenarioStep parseStep(const Document& step);
Value toValue(const ScenarioStep& step);

/// The types of steps.yaml that have a name.
const NamedTypes& stepTypes();

}  // namespace schedcheck
