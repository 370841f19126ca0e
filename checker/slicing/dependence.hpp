// Whether what becomes of one pending pod can depend on another that is pending at the same time.
#pragma once

#include <string>

#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// A plugin of the pod's profile that makes pods wait at Permit, activates them, reads the other
/// pending pods, or keeps pods in a state of its own. Empty if there is none.
std::string pluginThatLinksPods(const SchedulerSetup& setup, const Object& pod);

}  // namespace schedcheck
