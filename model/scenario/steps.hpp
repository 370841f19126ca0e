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

  ObjectKey pod;
  Is is{};
  /// The nodes that the pod may be on; empty allows any.
  std::vector<Symbol> on;
  SourceLocation place;

  std::string text() const;
};

const std::vector<std::string>& podStateNames();

/// No step so far has violated the property.
struct PropertyAssertion {
  std::string property;
  SourceLocation place;
};

/// At the manual pace the scheduler takes only the steps that the scenario names.
struct SteppingMode {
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
  SourceLocation place;
};

constexpr int longestWait = 3600;

/// Time passes, with the pool flush on.
struct Wait {
  int seconds = 0;
};

/// Forces a race: a pod stops at some point of its way, while later steps go on.
struct Breakpoint {
  enum class Verb : std::uint8_t { Begin, Resume, Fail };
  enum class At : std::uint8_t { Filter, Preempt, Failure, Requeue, Status, Evict, Permit, Bind };

  Verb verb{};
  ObjectKey pod;
  At at{};
  SourceLocation place;

  bool isSameAs(const Breakpoint& other) const { return pod == other.pod && at == other.at; }
  const std::string& point() const;
  /// Why it cannot end, if the pod is not there.
  std::string missed() const;
};

/// A step that has the type of its row in steps.yaml.
struct TypedStep {
  Symbol verb;
  Value body;
  /// The pod that it is about, if it names one.
  std::optional<ObjectKey> pod = {};
  SourceLocation place = {};
};

/// One call to the queue.
struct Operation : TypedStep {
  /// For `event`.
  ClusterEvent event = {};
};

/// An expectation about what cannot be seen in a pod's phase and node.
struct StateAssertion : TypedStep {};

using ScenarioStep = std::variant<Change, Expectation, PropertyAssertion, SteppingMode, Run, Wait,
                                  Breakpoint, Operation, StateAssertion>;

ScenarioStep parseStep(const Document& step);
Value toValue(const ScenarioStep& step);

/// The types of steps.yaml that have a name.
const NamedTypes& stepTypes();

}  // namespace schedcheck
