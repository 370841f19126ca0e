// A list of known failures. It is strict both ways, so that it cannot go stale in silence.
#pragma once

#include <map>
#include <set>
#include <string>

#include "conformance/conform.hpp"

namespace schedcheck {

struct KnownFailure {
  std::string reason;
  Place place;
};

using KnownFailures = std::map<std::string, KnownFailure>;

KnownFailures readKnownFailures(const std::string& path);

/// Excuses the listed failures, and notes each entry that passes or is not among the names.
void applyKnownFailures(const KnownFailures& known, const std::set<std::string>& names,
                        conformance::ConformReport& report);

/// The file that makes this run hold. It keeps the earlier reasons, and the entries for cases that
/// exist and that this run has not seen pass.
std::string knownFailuresOf(const conformance::ConformReport& report, KnownFailures earlier,
                            const std::set<std::string>& names);

}  // namespace schedcheck
