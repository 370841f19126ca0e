// All that is fixed about a scheduler before it sees an object.
#pragma once

#include <vector>

#include "reference/framework/event_rules.hpp"
#include "reference/framework/profile.hpp"

namespace schedcheck {

struct SchedulerSetup {
  SchedulerSetup(Release which, SchedulerConfig configuration, std::vector<Document> files,
                 ArgumentCheck check = ArgumentCheck::Made);

  /// Null if the pod is for another scheduler.
  const Profile* profileOf(const Object& pod) const {
    for (const Profile& profile : profiles) {
      if (profile.name == pod.scheduler) return &profile;
    }
    return nullptr;
  }

  Release release;
  SchedulerConfig config;
  std::vector<Document> pluginFiles;
  std::vector<Profile> profiles;
  EventRules delivery;
  /// The private copies of all plugins.
  std::vector<Kind> copies;
  /// Some plugin reads the pending pods, so they are among the listers.
  bool listsPendingPods = false;
  bool hasOutOfProcessPlugin = false;
  /// Some answer may depend on a pod's PodScheduled condition.
  bool readsScheduledCondition = true;
};

/// Whether the pod is one for this scheduler to place.
bool awaitsScheduling(const Object& object, const SchedulerSetup& setup);

/// Whether the plugin comes from the user's files or from an adapter, and so is what a run tests.
bool isTested(const SchedulerSetup& setup, const std::string& plugin);

}  // namespace schedcheck
