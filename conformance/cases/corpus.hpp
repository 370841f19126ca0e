// Reads, validates and selects cases. A case is a scenario for `conform`. The built-in ones are the
// files of corpus/scenarios, which are compiled into the program.
#pragma once

#include <string>
#include <vector>

#include "model/scenario/scenario.hpp"
#include "support/shard.hpp"

namespace schedcheck::conformance {

/// Parses a scenario, and fails if no target could run it: for example, if it has a step that its
/// level lacks, or names an unknown capability, defect or script.
Scenario parseCase(const Document& document);

std::vector<Scenario> builtInCases();

/// Reads the cases in the given files, and in the JSON and YAML files under the given folders.
/// Fails if two cases have the same name.
std::vector<Scenario> readCases(const std::vector<std::string>& paths);

/// The filters of the command line. An empty list selects everything.
struct Selection {
  /// Each entry is a substring of a case's name, or a shell pattern for the whole name.
  std::vector<std::string> names;
  std::vector<std::string> levels;
  std::vector<std::string> labels;
  /// The share to run of the selected cases, or of the random scenarios.
  Shard shard = {};

  bool selects(const Scenario& scenario) const;
  bool selects(Level level) const;
};

}  // namespace schedcheck::conformance
