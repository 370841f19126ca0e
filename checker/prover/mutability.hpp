// What an API server lets anyone change in an object. The facts are those of the prover's api.yaml,
// so `check` tries the same updates that `prove` reasons about.
#pragma once

#include <optional>
#include <vector>

#include "checker/prover/api_invariants.hpp"
#include "model/api_server/change.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// The updates that someone other than the scheduler can make to an object of the kind.
std::vector<prover::Update> updatesFor(Kind kind, bool isPending);

/// Whether one of them covers the field. A list position in the path may be anyItem or newItem.
bool mayChange(Kind kind, const Path& path, bool isPending = false);

/// The object as an API server stores it after the creation or the update. None if it refuses the
/// change, or if nothing changes.
std::optional<Object> admitted(const Release& release, const Change& change, const Object* current);

}  // namespace schedcheck
