// Decides whether pending pods can be checked one at a time. They cannot if a plugin *links* them,
// that is, makes the fate of one pod depend on another that is pending at the same time, as gang
// scheduling does.
#pragma once

#include <string>

#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Returns the name of a plugin in the pod's profile that makes pods wait at Permit, activates
/// them, reads the other pending pods, or keeps pods in a plugin cache. Returns "" if there is
/// none.
std::string pluginThatLinksPods(const SchedulerSetup& setup, const Object& pod);

/// Returns the name of a plugin that rejects one pending pod because it has reserved something for
/// another, such as the last volume or device. Returns "" if there is none.
std::string pluginThatPodsCompeteIn(const World& world, const SchedulerSetup& setup);

}  // namespace schedcheck
