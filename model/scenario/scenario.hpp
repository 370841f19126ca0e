// A scenario: changes to a cluster, and what a correct scheduler makes of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/framework/scheduler_config.hpp"
#include "model/scenario/steps.hpp"

namespace schedcheck {

/// What a target has to be in order to run a scenario.
enum class Level : std::uint8_t { Cluster, Framework, Queue };
const std::vector<std::string>& levelNames();
const std::string& nameOf(Level level);
const std::vector<std::string>& labelNames();

/// What a scenario says of itself as a case of the conformance corpus.
struct Tags {
  /// Capabilities of the target.
  std::vector<Document> needs;
  /// One of labelNames, or empty.
  std::string label;
  /// Whose behaviour it is.
  Document releases;
  std::vector<Document> defects;
};

struct Scenario {
  std::string name;
  std::string description;
  SchedulerConfig config;
  /// Plugin documents that come with the scenario.
  std::vector<Document> plugins;
  std::vector<ScenarioStep> steps;
  Level level = Level::Cluster;
  /// Plugins whose answers are a table, so that any target can play them.
  std::vector<Document> scripts = {};
  Tags tags = {};

  /// It consists of changes and expectations alone, so any scheduler can run it.
  bool isPlain() const;
};

Scenario parseScenario(const Document& document);
Value toValue(const Scenario& scenario);

}  // namespace schedcheck
