// Writes derived hints into the `events` of a plugin file. A hint that is too strict is replaced
// where it stands, and all else is appended.
#pragma once

#include <map>

#include "checker/repair/hint_derivation.hpp"
#include "checker/repair/repair_result.hpp"

namespace schedcheck::repair {

/// What a plugin needs for one kind of change.
struct Need {
  ActionType actions = 0;
  Precision precision = Precision::Rule;
  /// The prover's names for the changes, such as "Pod terminating".
  std::set<std::string> changes = {};
};

using Needs = std::map<std::pair<Kind, ChangeVerb>, Need>;

/// Returns the text of the whole file, and adds each hint that it has written to `hints`.
std::string withRegistrations(const Document& file, const CompiledPlugin& plugin, Needs needs,
                              std::vector<Repair::Hint>& hints);

}  // namespace schedcheck::repair
