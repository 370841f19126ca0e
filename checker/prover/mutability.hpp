// Which changes to a concrete object an API server allows. The rules are those of
// api_invariants.yaml, so `check` tries the same updates that `prove` reasons about.
#pragma once

#include <optional>
#include <vector>

#include "checker/prover/api_invariants.hpp"
#include "model/api_server/change.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// The updates that someone other than the scheduler can make to an object of the kind.
std::vector<prover::AllowedUpdate> updatesFor(Kind kind, bool isPending);

/// True if one of those updates can change the field. A list index in the path may be `anyItem` or
/// `newItem`.
bool mayChange(Kind kind, const Path& path, bool isPending = false);

/// The object as an API server stores it after the change. `current` is null for a creation. The
/// result is empty if the server refuses the change, or if the change has no effect.
std::optional<Object> admitted(const Release& release, const Change& change, const Object* current);

}  // namespace schedcheck
