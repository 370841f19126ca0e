// A scenario: changes to a cluster, and what a correct scheduler makes of them.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/change.hpp"
#include "model/config.hpp"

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

/// Time passes, with the pool flush on.
struct Wait {
  int seconds = 0;
};

using ScenarioStep = std::variant<Change, Expectation, Holds, Pace, Run, Wait>;

struct Scenario {
  std::string name;
  std::string description;
  Config config;
  /// Plugin documents that come with the scenario.
  std::vector<Document> plugins;
  std::vector<ScenarioStep> steps;

  /// It consists of changes and expectations alone, so any scheduler can run it.
  bool isPlain() const;
};

Scenario parseScenario(const Document& document);
Value toValue(const Scenario& scenario);

}  // namespace schedcheck
