// The lists of --known and --write-known, which name the findings or the cases that are expected to
// fail. A list is strict in both directions: a failure that is not listed fails the run, and so
// does an entry that no longer fails, which is called stale.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "cli/commands.hpp"
#include "cli/known_failures_file.hpp"
#include "cli/report/report.hpp"

namespace schedcheck {

struct KnownLists {
  /// The list that --known names.
  KnownFailures given;
  /// The list that --write-known updates: its own file if that exists, and otherwise `given`.
  KnownFailures earlier;
};

/// `byDefault` is the list that counts if there is no --known.
KnownLists readKnownLists(const Arguments& arguments, const std::vector<Document>& byDefault = {});

// For `conform`, an entry names a case. `names` has the names of all cases that exist, including
// those that this run did not select.

/// Marks the result as known if it is a failure that the list expects.
void markIfKnown(const KnownFailures& known, conformance::CaseResult& result);

/// Returns a message for each entry whose case passed or does not exist.
std::vector<std::string> staleEntries(const KnownFailures& known,
                                      const std::set<std::string>& names,
                                      const conformance::ConformReport& report);

/// Returns a list that has this run's failures. Earlier entries keep their reasons, and
/// are dropped only if their case passed.
KnownFailures updatedKnownFailures(const conformance::ConformReport& report, KnownFailures earlier);

// For `check` and `prove`, an entry is the id of a finding.

/// Tells whether the run would have found a finding with this id if there were one. Only then can
/// the id's entry be stale.
using SearchedIds = std::function<bool(const std::string& id)>;
bool noIdSearched(const std::string& id);
SearchedIds idsSearchedBy(const CheckReport& report);
SearchedIds idsSearchedBy(const ProveReport& report);
SearchedIds idsSearchedBy(const FuzzReport& report);

/// Whether the list expects the finding with this id in this workload.
bool covers(const KnownFailures& known, const std::string& id, const std::string& workload);

/// Turns the listed findings into notes, records the stale entries, and recomputes the verdict.
void applyKnownFailures(const KnownFailures& known, const SearchedIds& wasSearched, Report& report);

/// Returns a list that has this run's findings. Earlier entries keep their reasons, and
/// are dropped only if they are stale.
KnownFailures updatedKnownFailures(const Report& report, KnownFailures earlier,
                                   const SearchedIds& wasSearched);

}  // namespace schedcheck
