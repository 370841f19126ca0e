// Static analysis of the plugin files. The search uses these facts to leave out states, so each
// function errs towards false. All are false if a plugin runs in another process.
#pragma once

#include <set>

#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// Whether the plugin's PreEnqueue, if any, reads nothing but the pod itself.
bool gatesByPodAlone(const Plugin& plugin);

/// Whether some hint of the plugin may read more than its arguments. This one errs towards true.
bool hintsReadListers(const Plugin& plugin);

/// The kinds of the objects that the plugin's effects write or assume. Its other effects, and its
/// timers, count as being on pods.
std::set<Kind> kindsActedOn(const Plugin& plugin);

/// Whether the plugins treat objects with these names symmetrically: if two swap their names, and
/// so their order, they swap their answers too. The caller ensures that no name is a number or that
/// of a pod with an ephemeral volume, which are the only cases in which an in-tree plugin looks at
/// the spelling of a name.
bool isSymmetricIn(const SchedulerSetup& setup, const std::set<Symbol>& names);

/// Whether no answer depends on a pod's PodScheduled condition.
bool ignoresScheduledCondition(const SchedulerSetup& setup);

/// Whether no hint's answer depends on the nominatedNodeName of the pod that it is asked about.
bool hintsIgnoreOwnNomination(const SchedulerSetup& setup);

/// Whether the plugin reads what a pod requests through `requests` alone, and so cannot tell which
/// container, overhead or resize an amount comes from.
bool readsOnlyTotalRequests(const CompiledPlugin& compiled);

}  // namespace schedcheck
