// A Scenario is a script: a sequence of changes to a cluster, with expectations about what a
// correct scheduler does in response. Counterexamples and conformance cases are both Scenarios.
// docs/formats.md describes the file format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/framework/scheduler_config.hpp"
#include "model/scenario/steps.hpp"

namespace schedcheck {

/// How much access to a target a scenario needs: only its API server, also its plugin framework, or
/// also its scheduling queue.
enum class Level : std::uint8_t { Cluster, Framework, Queue };
const std::vector<std::string>& levelNames();
const std::string& nameOf(Level level);
const std::vector<std::string>& labelNames();

/// The metadata of a scenario that is a case of the conformance corpus.
struct Tags {
  /// The capabilities that the target must have.
  std::vector<Document> needs;
  /// One of labelNames, or empty.
  std::string label;
  /// The range of releases whose behaviour the case describes.
  Document releases;
  std::vector<Document> defects;
  /// The bugs of other schedulers that the case is modelled on, such as "volcano#5924".
  std::vector<Document> origin = {};
};

/// Pods of which either none or at least `min` may be bound.
struct Gang {
  std::string name;
  std::size_t min = 0;
  std::vector<ObjectKey> members;
};

struct Scenario {
  std::string name;
  std::string description;
  SchedulerConfig config;
  /// Plugin documents that come with the scenario.
  std::vector<Document> plugins;
  std::vector<ScenarioStep> steps;
  Level level = Level::Cluster;
  /// Scripted plugins. Their results are given as a table, so that any target can implement them.
  std::vector<Document> scripts = {};
  Tags tags = {};
  /// For a finding, the release that it was found on, which is the default for its replay.
  std::string release = {};
  std::vector<Gang> gangs = {};

  /// Returns whether the scenario has only changes and expectations, so that any scheduler can run
  /// it.
  bool isPlain() const;
};

/// The part of a World or a Scenario that SchedulerConfig::invariants holds.
Document invariantsIn(const Document& document);

Scenario parseScenario(const Document& document);
Value toValue(const Scenario& scenario);

}  // namespace schedcheck
