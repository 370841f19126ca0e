// Reads and writes a file of the kind KnownFailures.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

struct KnownFailure {
  std::string reason;
  SourceLocation location;
  /// The workloads in which the finding is expected. If there is no such set, it is expected in
  /// all.
  std::optional<std::set<std::string>> workloads = {};
  /// The defects that cause the finding. The entry also covers their other symptoms.
  std::vector<std::string> defects = {};
  /// Whether the scheduler is expected to crash in the case. No other entry covers a crash.
  bool isCrash = false;
};

/// The entries of a list, by the name of the case or the id of the finding.
using KnownFailures = std::map<std::string, KnownFailure>;

KnownFailures parseKnownFailures(const std::vector<Document>& documents);

/// Returns no document if the file does not exist yet, or is empty.
std::vector<Document> readListToUpdate(const std::string& path);

/// Makes the file hold these entries. A new file is JSON. An existing one keeps its description
/// and, if it is YAML, its comments and its order.
void writeKnownFailures(const std::string& path, const KnownFailures& known);

}  // namespace schedcheck
