// A list of known failures. It is strict both ways, so that it cannot go stale in silence.
#pragma once

#include <map>
#include <set>
#include <string>

#include "cli/commands.hpp"
#include "cli/report/report.hpp"

namespace schedcheck {

struct KnownFailure {
  std::string reason;
  SourceLocation place;
  /// Those whose findings of this kind it covers. None means all.
  std::optional<std::set<std::string>> workloads = {};
};

using KnownFailures = std::map<std::string, KnownFailure>;

struct KnownLists {
  /// That of --known.
  KnownFailures given;
  /// What --write-known brings up to date: its own file if there is one, or else the given list.
  KnownFailures earlier;
};

KnownLists readKnownLists(const Arguments& arguments);

// The cases of `conform`, by name.

/// Excuses the listed failures, and notes each entry that passes or is not among the names.
void applyKnownFailures(const KnownFailures& known, const std::set<std::string>& names,
                        conformance::ConformReport& report);

/// The file that makes this run hold. It keeps the earlier reasons, and the entries for cases that
/// exist and that this run has not seen pass.
std::string knownFailuresOf(const conformance::ConformReport& report, KnownFailures earlier,
                            const std::set<std::string>& names);

// Findings, by id.

/// Whether the run would have found this id, were it there. Only then can an entry be stale.
using Sought = std::function<bool(const std::string& id)>;
bool neverSought(const std::string& id);
Sought soughtBy(const CheckReport& report);
Sought soughtBy(const ProveReport& report);
Sought soughtBy(const FuzzReport& report);

bool covers(const KnownFailures& known, const std::string& id, const std::string& workload);

/// Turns the listed findings into notes, and draws the conclusion again.
void applyKnownFailures(const KnownFailures& known, const Sought& sought, Findings& report);
std::string knownFailuresOf(const Findings& report, KnownFailures earlier, const Sought& sought);

}  // namespace schedcheck
