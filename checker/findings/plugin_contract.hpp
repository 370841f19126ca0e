// The property plugin-behaves. The adapter of a remote plugin records how the plugin violates the
// framework's contract, such as by a panic or by inconsistent answers. This turns those records
// into findings.
#pragma once

#include "checker/findings/verdict.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {

/// Adds the recorded contract violations to `findings`, and the limitations of the remote plugins
/// to `report`.
void addContractViolations(const SchedulerSetup& setup, std::vector<Finding>& findings,
                           Report& report);

}  // namespace schedcheck
