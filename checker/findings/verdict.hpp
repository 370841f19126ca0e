// From findings, limits and gaps to a verdict. A run that proves nothing is never said to hold.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "checker/findings/finding.hpp"
#include "checker/search/breadth_first.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

enum class Conclusion : std::uint8_t { Holds, Violated, Inconclusive };

/// What `check`, `fuzz` and `prove` all report.
struct Findings {
  Conclusion conclusion{};
  std::vector<Finding> findings;
  /// Advice, and findings that are not the fault of the user's plugins.
  std::vector<Finding> notes;
  /// All that makes the run prove less, apart from the excuses of its notes.
  Limitations limitations;
  /// The entries of a list of known failures that are no longer found.
  std::vector<std::string> stale;
  std::string release;

  PropertySet checked = 0;
  PropertySet exercised = 0;
  /// No limit cut any search short.
  bool isComplete = false;
  search::Statistics statistics;
  double seconds = 0;

  /// Files them as findings and notes, and draws the conclusion.
  void conclude(std::vector<Finding> all);
  Conclusion drawConclusion() const;
  /// Whether some limitation keeps the run from holding.
  bool isBlocked() const;
  /// Adds those that are not there yet. An object that plays no part counts each time.
  void limit(const Limitations& more);
};

/// A search that runs out of time still owes readable findings, so shrinking gets some more.
search::Limits withGrace(const search::Limits& limits);

/// The properties that are checked unless others are asked for. `hasPlugins` says that the run
/// tests plugins of the user's.
PropertySet propertiesFor(const std::vector<Document>& listed, bool hasPlugins);

/// The plugins that a run tests: those of the command line and, unless the world lists its changes,
/// those that come with it.
std::vector<Document> pluginsUnderTest(const std::vector<Document>& given, const World& world);

}  // namespace schedcheck
