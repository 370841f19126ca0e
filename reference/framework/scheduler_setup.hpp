// Everything about a scheduler that is fixed before it sees any object: its release, its
// configuration and its plugins. This is what scheduler.New builds upstream.
#pragma once

#include <algorithm>
#include <vector>

#include "reference/framework/event_rules.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

struct SchedulerSetup {
  SchedulerSetup(Release which, SchedulerConfig configuration, std::vector<Document> files,
                 ArgumentCheck check = ArgumentCheck::Made);

  /// Returns the pod's profile, or null if the pod is for another scheduler.
  const Profile* profileOf(const Object& pod) const {
    for (const Profile& profile : profiles) {
      if (profile.name == pod.scheduler) return &profile;
    }
    return nullptr;
  }

  /// Whether the listener of a plugin cache takes a second step, in which it may activate pods.
  bool activatesFrom(Kind cache) const { return std::ranges::count(silentCaches, cache) == 0; }

  Release release;
  SchedulerConfig config;
  std::vector<Document> pluginFiles;
  std::vector<Profile> profiles;
  EventRules eventRules;
  /// The kinds that stand for the plugin caches of all plugins.
  std::vector<Kind> pluginCaches;
  /// Those of them whose `source` is a listener that activates no pod.
  std::vector<Kind> silentCaches;
  /// True if the cluster's controllers for volumes, and for ResourceClaims, are part of the model.
  /// That takes a cluster which has them, and a profile with the plugin that relies on them.
  bool hasVolumeControllers = false;
  bool hasClaimController = false;
  /// True if some plugin reads the pending pods, so that State::listers has to hold them.
  bool listsPendingPods = false;
  bool hasOutOfProcessPlugin = false;
  /// The host of each profile that has one.
  std::vector<const PluginHost*> hosts;
  /// The invariants of the world and of the plugins. `worldRules` owns the text of the former.
  std::vector<Invariant> invariants;
  std::shared_ptr<const CompiledPlugin> worldRules;
  /// True if the API server runs the admission plugin PodTopologyLabels.
  bool copiesTopologyLabels = false;
  /// True if some plugin's answer may depend on a pod's PodScheduled condition.
  bool readsScheduledCondition = true;
};

/// Returns the configuration with which a kube-scheduler that has the plugins built in runs them as
/// this setup does. It enables those that the given one leaves out.
SchedulerConfig configEnabling(const SchedulerSetup& setup);

/// Whether the object is a pending pod that this scheduler should assign.
bool awaitsScheduling(const Object& object, const SchedulerSetup& setup);

/// Returns, for each pending pod among the objects that needs what is not modelled, what that is.
std::map<ObjectKey, std::vector<std::string>> unmodelledAmong(std::span<const Object> objects,
                                                              const SchedulerSetup& setup);

/// Whether the plugin comes from the user's files or from an adapter, which makes it the subject of
/// the run.
bool isTested(const SchedulerSetup& setup, const std::string& plugin);

}  // namespace schedcheck
