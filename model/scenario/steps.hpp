// The steps of a Scenario: what is done to a scheduler, and what is expected of it. docs/formats.md
// describes their syntax.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/api_server/change.hpp"
#include "model/framework/cluster_event.hpp"

namespace schedcheck {

/// The step `expect`, which asserts the state of a pod as the API server shows it.
struct Expectation {
  enum class Is : std::uint8_t { Pending, Bound, Terminating };

  ObjectKey pod;
  Is is{};
  /// The nodes that the pod may be on. An empty list allows any node.
  std::vector<Symbol> on;
  SourceLocation place;

  std::string text() const;
};

const std::vector<std::string>& podStateNames();

/// The step `holds`, which asserts that no step so far has violated the property.
struct PropertyAssertion {
  std::string property;
  SourceLocation place;
};

/// The step `pace`. In manual mode, the scheduler takes only the steps that the scenario names.
struct SteppingMode {
  bool manual = false;
};

/// How a scenario names one step of the scheduler.
struct StepName {
  std::string action;
  /// The pod or the informer listener that the step belongs to.
  std::string of;
  /// The outcome to take, if the step is a nondeterministic choice.
  std::string choice;

  std::string text() const;
  bool operator==(const StepName&) const = default;
};

/// The steps `run` and `try`, which make the scheduler take one step.
struct Run {
  StepName step;
  /// This is set for `try`, which is skipped if the scheduler cannot take the step.
  bool optional = false;
  SourceLocation place;
};

constexpr int longestWait = 3600;

/// The step `wait`. Time passes, and the periodic flush of unschedulablePods runs.
struct Wait {
  int seconds = 0;
};

/// The steps `hold`, `resume` and `fail`, which force a race. The scheduler's work on a pod pauses
/// at some point, while the later steps of the scenario go on.
struct Breakpoint {
  enum class Verb : std::uint8_t { Begin, Resume, Fail };
  enum class At : std::uint8_t { Filter, Preempt, Failure, Requeue, Status, Evict, Permit, Bind };

  Verb verb{};
  ObjectKey pod;
  At at{};
  SourceLocation place;

  bool isSameAs(const Breakpoint& other) const { return pod == other.pod && at == other.at; }
  const std::string& point() const;
  /// Returns the error message for resuming or failing a pod that has not reached the breakpoint.
  std::string notReachedMessage() const;
};

/// A step whose syntax is given by its row in steps.yaml.
struct TypedStep {
  Symbol verb;
  Value body;
  /// The pod that the step refers to, if it names one.
  std::optional<ObjectKey> pod = {};
  SourceLocation place = {};
};

/// A step that calls the scheduling queue directly.
struct Operation : TypedStep {
  /// The event to deliver, if the verb is `event`.
  ClusterEvent event = {};
};

/// An assertion that is checked against a target's observation. Most are about the scheduler's
/// internal state, which the API server does not show.
struct StateAssertion : TypedStep {
  /// For `boundAreOneOf`, the sets of pods that may be bound.
  std::vector<std::vector<ObjectKey>> alternatives = {};
};

using ScenarioStep = std::variant<Change, Expectation, PropertyAssertion, SteppingMode, Run, Wait,
                                  Breakpoint, Operation, StateAssertion>;

ScenarioStep parseStep(const Document& step);
Value toValue(const ScenarioStep& step);

/// Returns the named types of steps.yaml.
const NamedTypes& stepTypes();

}  // namespace schedcheck
