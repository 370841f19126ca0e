// Which pods are checked when they are taken one at a time, and among what.
#pragma once

#include "checker/search/limits.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// A pod that stands for all those like it.
struct PodClass {
  /// Pending, or to be taken as if it were.
  const Object* pod = nullptr;
  std::vector<const Object*> alike;
};

/// Unless the input came with a pending pod: those with constraints, of the workloads for which no
/// new pod was made.
std::vector<const Object*> placedToCheck(const World& world, const SchedulerSetup& setup);

/// One for each of the `names`; with none, one for each likeness among the pending pods and
/// for each workload among those placed ones. They point into the world.
std::vector<PodClass> subjectsOf(const World& world, const SchedulerSetup& setup,
                                 const std::vector<std::string>& names);

struct PodContext {
  /// The subject as it arrives.
  Object pod;
  /// Everything else. No pod in it is pending for this scheduler.
  std::vector<Object> objects;
  std::size_t placedBefore = 0;
  /// How long the plugins take to judge all its nodes, once a census has shown that.
  search::Limits::Clock::duration attemptTime{};
  /// Those of the world.
  decltype(World::limitRanges) limitRanges = {};
};

/// Its pending siblings, and the pending pods that it is tied to, are placed where they fit. Other
/// pending pods are left out.
PodContext settingOf(const PodClass& subject, const World& world, const SchedulerSetup& setup,
                     const search::Limits& limits);

}  // namespace schedcheck
