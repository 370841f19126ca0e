// `check` and `replay` on several releases, to show in which release each failure appears and in
// which it goes away.
#pragma once

#include <span>

#include "checker/check.hpp"
#include "checker/replay/replay.hpp"

namespace schedcheck {

/// Checks each of the releases instead of `options.release`, sharing the time among them. The
/// report has one finding for each violation id, normally shown on the last release that has it.
CheckReport checkReleases(const World& world, CheckOptions options,
                          std::span<const Release> releases);

/// Replays on each release, and finds the responsible defects of each failure. The result is that
/// of the last release that fails or, if none fails, of the last that does not pass, or else of the
/// last release.
ReplayResult replayReleases(std::span<const Release> releases,
                            const std::function<ReplayResult(const Release&)>& replayOn);

}  // namespace schedcheck
