// The plugins that judge the pending pods of a cluster, and what they read together.
#pragma once

#include "checker/changes/effect.hpp"
#include "checker/changes/read_set.hpp"

namespace schedcheck {

/// By name, the plugins of the pods' profiles, each with the pods that it judges.
using Readers = std::map<std::string, std::vector<std::pair<PluginPtr, const Object*>>>;

Readers readersOf(const SchedulerSetup& setup, const Objects& objects);

/// Adds what the plugin of this name reads when it judges the pending pods among the objects.
void addReadsOf(const SchedulerSetup& setup, const Objects& objects, const std::string& name,
                ReadSet& reads, const search::Limits& limits);

/// The same for all plugins.
ReadSet readsOf(const SchedulerSetup& setup, const Objects& objects, const search::Limits& limits);

}  // namespace schedcheck
