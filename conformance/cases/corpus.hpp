// The cases: those in corpus/scenarios, which are compiled in, or a user's files.
#pragma once

#include <string>
#include <vector>

#include "model/scenario/scenario.hpp"
#include "support/shard.hpp"

namespace schedcheck::conformance {

/// Fails on all that no target could run.
Scenario parseCase(const Document& document);

std::vector<Scenario> builtInCases();

/// A path is a file, or a folder that is searched for files of JSON and YAML. Names are distinct.
std::vector<Scenario> readCases(const std::vector<std::string>& paths);

struct Selection {
  /// A part of the name, or a pattern of the shell for all of it.
  std::vector<std::string> names;
  std::vector<std::string> levels;
  std::vector<std::string> labels;
  /// Of the cases that the rest takes, or of the random ones.
  Shard shard = {};

  /// An empty list takes everything.
  bool takes(const Scenario& scenario) const;
  bool takes(Level level) const;
};

}  // namespace schedcheck::conformance
