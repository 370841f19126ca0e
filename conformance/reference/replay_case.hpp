// Implements `replay` for a case of any level. The checker's own replay handles what it can. A case
// of the queue level, or one that asserts on the scheduler's internal state, runs on the reference
// target instead.
#pragma once

#include "checker/replay/replay.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {

/// Runs the case on the reference, under every nondeterministic choice. If two runs reach the same
/// state, assertions on calls and attempts see only one of those runs.
ReplayResult replayCase(const Release& release, const Scenario& scenario);

/// Does the same for a scenario that has remote plugins. A violation of the plugin contract also
/// fails the case.
ReplayResult replayCase(const Release& release, const Scenario& scenario,
                        const RemotePlugins& remote);

}  // namespace schedcheck::conformance
