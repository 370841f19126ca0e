// `replay` for a case of any level.
#pragma once

#include "checker/replay/replay.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {

/// On the reference, under every open choice. Where two ways end in one state, the calls and the
/// attempts that a step sees are those of one of them.
ReplayResult replayCase(const Release& release, const Scenario& scenario);

/// The same with remote plugins among the scenario's. Their misconduct fails it.
ReplayResult replayCase(const Release& release, const Scenario& scenario,
                        const RemotePlugins& remote);

}  // namespace schedcheck::conformance
