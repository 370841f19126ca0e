// plugin-behaves: what remote plugins have done wrong, as findings.
#pragma once

#include "checker/findings/verdict.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck {

/// Lets each plugin live through the change, with each pod that is pending before and after it.
void checkStaleState(const SchedulerSetup& setup, const std::vector<Object>& objects,
                     const Change& change);
/// The same for each change of a scenario, as if no pod were ever placed.
void checkStaleState(const SchedulerSetup& setup, const Scenario& scenario);

void addContractViolations(const SchedulerSetup& setup, std::vector<Finding>& findings,
                           Findings& report);

}  // namespace schedcheck
