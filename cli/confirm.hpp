// `--confirm`: runs the scenario of each confirmable finding on a real kube-scheduler, and records
// in the finding whether that scheduler fails it too.
#pragma once

#include <functional>

#include "checker/findings/verdict.hpp"
#include "cli/commands.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck {

using Confirmer = std::function<void(Report&)>;

/// Returns the function to call on the finished report. It does nothing without --confirm. The
/// binaries are located at once, so that a missing one is reported before a long search.
/// `remote` is the adapter whose plugins are checked, or null.
Confirmer confirmerFrom(const Arguments& arguments, const conformance::RemotePlugins* remote);

}  // namespace schedcheck
