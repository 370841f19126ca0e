// What can be said of a scheduler's plugins from their text alone. Of a plugin in another process,
// nothing can.
#pragma once

#include <set>

#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Whether PreEnqueue answers by the pod alone.
bool gatesByPodAlone(const SchedulerSetup& setup);

/// Whether objects that swap these names, and with them their order, swap their answers too. The
/// names are no numbers, and none is that of a pod with an ephemeral volume: those are the only
/// uses that an in-tree plugin has for the spelling of a name.
bool isSymmetricIn(const SchedulerSetup& setup, const std::set<Symbol>& names);

/// Whether no answer depends on a pod's PodScheduled condition.
bool ignoresScheduledCondition(const SchedulerSetup& setup);

}  // namespace schedcheck
