// The changes worth trying in a world. They come from what the plugins read and from what an API
// server lets change. No change is left out for lack of a registration: a registration that is
// missing is the very bug that a check looks for.
#pragma once

#include "checker/changes/proposal.hpp"
#include "checker/trace/limitation.hpp"

namespace schedcheck {

struct Derivation {
  std::vector<Change> changes;
  Limitations limitations;
};

/// With `rejectors`, it derives only the single changes that may resolve a rejection by one of
/// them.
Derivation deriveChanges(const Stage& stage, const std::set<std::string>* rejectors = nullptr);

}  // namespace schedcheck
