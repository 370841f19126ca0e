// Helpers for tests that check or replay the corpus. Tests run in the root of the source tree.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "checker/check.hpp"
#include "checker/explore/explore.hpp"
#include "checker/hunt.hpp"
#include "checker/replay/replay.hpp"
#include "model/data/json.hpp"
#include "reference/testing.hpp"

namespace schedcheck {

inline std::vector<std::filesystem::path> filesIn(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

inline World worldAt(const std::string& path) {
  return parseWorld(readDocuments(path));
}

/// A world like a user's input, from a YAML list of manifests. The manifests may leave out what no
/// scheduler reads, and go through no admission.
inline World sketchedWorld(const std::string& text) {
  Document file =
      parseDocuments("f", "{apiVersion: schedcheck/v1, kind: World, name: '', objects: []}").at(0);
  file.children.back().children = parseDocuments("f", text);
  World world = parseWorld(std::array{file});
  world.isWritten = false;
  world.taintsNewNodes = true;
  return world;
}

inline World shippedWorld(const std::string& name) {
  for (const auto& path : filesIn("corpus/worlds")) {
    if (path.stem() == name) return worldAt(path);
  }
  throw std::invalid_argument("no world " + name);
}

inline Scenario scenarioNamed(const std::string& name) {
  return parseScenario(readDocuments("corpus/scenarios/cluster/" + name + ".json").at(0));
}

inline CheckOptions optionsFor(const Release& release, unsigned threads = 2) {
  CheckOptions options;
  options.release = release;
  options.search.threads = threads;
  return options;
}

inline Release withDefect(const std::string& id) {
  return Release::baselineOf(findDefect(id)).with(findDefect(id));
}

/// The hunt takes a while, so the tests of one program share its result.
inline const HuntReport& huntOfAllDefects() {
  static const HuntReport report =
      hunt(defects(), {shippedWorlds(), HuntOptions().properties, std::nullopt, 2, {}});
  return report;
}

inline ReplayResult replayOn(const Release& release, const Document& document) {
  const Scenario scenario = parseScenario(document);
  validate(scenario);
  return replay(SchedulerSetup(release, scenario.config, scenario.plugins), scenario);
}

/// The scenario as it would be read back from a file.
inline Document saved(const Scenario& scenario) {
  return documentOf("finding.json", toValue(scenario));
}

/// The report's limitations that have this effect.
inline Limitations limitationsOf(const Report& report,
                                 Limitation::Effect effect = Limitation::Effect::Blocks) {
  Limitations some = report.limitations;
  std::erase_if(some, [&](const Limitation& one) { return one.effect() != effect; });
  return some;
}

inline auto isOfKind(Limitation::Kind kind) {
  return testing::Field(&Limitation::kind, kind);
}

inline void PrintTo(const Limitation& limitation, std::ostream* out) {
  *out << "kind " << toIndex(limitation.kind) << " of " << limitation.subject << ": "
       << join(limitation.details);
}

/// The ids of the violations that a search has found.
inline std::set<std::string> idsOf(const Exploration& exploration) {
  std::set<std::string> ids;
  for (const auto& [id, counterexample] : exploration.counterexamples) ids.insert(id.id());
  return ids;
}

/// The sorted ids of the findings, each with all four of its parts, even the empty ones.
inline std::vector<std::string> kindsOf(const std::vector<Finding>& findings) {
  std::vector<std::string> kinds;
  for (const Finding& finding : findings) {
    const auto& [property, plugin, rule, change] = finding.violationId;
    kinds.push_back(join({info(property).name, plugin, rule, change}, "/"));
  }
  std::ranges::sort(kinds);
  return kinds;
}

}  // namespace schedcheck
