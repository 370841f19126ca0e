// The verdict of a command, from its findings and limitations. A run without findings is `holds`
// only if no limitation blocks that, so a run that proves nothing is `inconclusive`.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "checker/findings/finding.hpp"
#include "checker/search/breadth_first.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

enum class Verdict : std::uint8_t { Holds, Violated, Inconclusive };

/// The part of a report that `check`, `fuzz` and `prove` share.
struct Report {
  Verdict verdict{};
  std::vector<Finding> findings;
  /// The findings that do not count against the verdict, each with its reason.
  std::vector<Finding> notes;
  /// The reasons why the run proves less than it might.
  Limitations limitations;
  /// The entries in the list of known findings that are no longer found.
  std::vector<std::string> stale;
  /// Whether those fail the run. They do not for `check`, whose input changes from day to day.
  bool isStaleAFailure = true;
  std::string release;
  /// Why it is that release, unless the user has named it.
  std::string releaseReason;

  PropertySet checked = 0;
  PropertySet exercised = 0;
  /// Whether every search ran to its end, without reaching a limit.
  bool isComplete = false;
  search::Statistics statistics;
  double seconds = 0;

  /// Sorts `all` into findings and notes, and sets the verdict.
  void conclude(std::vector<Finding> all);
  Verdict computeVerdict() const;
  /// Whether some limitation rules out the verdict `holds`.
  bool isBlocked() const;
  /// Adds the limitations that are not there yet. Those about ignored objects are always added,
  /// because the report counts them.
  void limit(const Limitations& more);
};

/// The limits for replaying and shrinking. These get some time even after the search has run out of
/// it, so that its findings can still be reported.
search::Limits withGrace(const search::Limits& limits);

/// The properties that a world lists or, if it lists none, the default ones. `hasPlugins` says that
/// the run tests the user's plugins, which adds the plugin properties to the default.
PropertySet propertiesFor(const std::vector<Document>& listed, bool hasPlugins);

/// The plugins that a run tests: those given on the command line and, unless the world lists its
/// changes, the world's own.
std::vector<Document> pluginsUnderTest(const std::vector<Document>& given, const World& world);

}  // namespace schedcheck
