// From findings, limits and gaps to a verdict. A run that proves nothing is never said to hold.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "checker/finding.hpp"
#include "checker/search/breadth_first.hpp"

namespace schedcheck {

enum class Conclusion : std::uint8_t { Holds, Violated, Inconclusive };

/// What `check`, `fuzz` and `prove` all report.
struct Findings {
  Conclusion conclusion{};
  std::vector<Finding> findings;
  /// Advice, and findings that are not the fault of the user's plugins.
  std::vector<Finding> notes;
  /// Why the absence of findings proves less than was asked.
  std::vector<std::string> caveats;
  /// What was made up for the input, and what of a remote plugin the run did not call.
  std::vector<std::string> remarks;
  /// The kind of each object that plays no part.
  std::vector<std::string> passedOver;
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
};

/// "the time limit was reached"
std::string limitText(search::Stop stop);

/// A search that runs out of time still owes readable findings, so shrinking gets some more.
search::Limits withGrace(const search::Limits& limits);

/// Adds a caveat for each property that was asked for and each plugin that was given in vain. With
/// no property asked for, some pod has to have been attempted.
void noteVacuity(PropertySet exercised, PropertySet askedFor, const std::vector<Document>& plugins,
                 const std::set<std::string>& rejectors, std::vector<std::string>& caveats);

}  // namespace schedcheck
