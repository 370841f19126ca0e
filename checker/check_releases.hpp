// `check` and `replay` on several releases: where each failure appears, and where it goes away.
#pragma once

#include <span>

#include "checker/check.hpp"
#include "checker/replay/replay.hpp"

namespace schedcheck {

/// Checks each release in the place of `options.release`, with a fair share of the time. There is
/// one finding of each kind, shown on the last release that has it.
CheckReport checkReleases(const World& world, CheckOptions options,
                          std::span<const Release> releases);

/// The result on the last release that fails or, with none, does not pass, and what is to blame.
ReplayResult replayReleases(std::span<const Release> releases,
                            const std::function<ReplayResult(const Release&)>& replayOn);

}  // namespace schedcheck
