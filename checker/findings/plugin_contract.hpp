// The property plugin-behaves. The adapter of a remote plugin records how the plugin violates the
// framework's contract, such as by a panic or by inconsistent answers. This turns those records
// into findings.
#pragma once

#include "checker/findings/verdict.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {

/// Has each remote plugin go through the change, with each pod that is pending before and after it.
/// A plugin that answers from stale state of its own is then recorded as violating its contract.
void checkStaleState(const SchedulerSetup& setup, const std::vector<Object>& objects,
                     const Change& change);
/// The same for each change of a scenario, as if no pod were ever scheduled.
void checkStaleState(const SchedulerSetup& setup, const Scenario& scenario);

/// Adds the recorded contract violations to `findings`, and the limitations of the remote plugins
/// to `report`.
void addContractViolations(const SchedulerSetup& setup, std::vector<Finding>& findings,
                           Report& report);

}  // namespace schedcheck
