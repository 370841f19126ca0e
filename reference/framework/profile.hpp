// A scheduler profile: which plugins run at each extension point, and which events they register
// for. Upstream builds this in NewFramework (framework/runtime/framework.go) and
// buildQueueingHintMap (scheduler.go).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/framework/scheduler_config.hpp"
#include "reference/plugins/plugin.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// A PluginId is a position in Profile::plugins, and a PluginSet has one bit for each.
using PluginId = std::uint8_t;
using PluginSet = std::uint32_t;
constexpr PluginId noPlugin = 32;

constexpr PluginSet only(PluginId plugin) {
  return plugin == noPlugin ? 0 : PluginSet{1} << plugin;
}

/// One entry of upstream's queueingHintMap.
struct Subscription {
  PluginId plugin{};
  Registration registration;
  /// The registration's position among those of its plugin.
  std::size_t index = 0;
};

struct Profile {
  Symbol name;
  std::vector<PluginPtr> plugins;
  /// For each extension point, the plugins that run there, in order.
  std::array<std::vector<PluginId>, pointNames.size()> order;
  std::vector<Subscription> subscriptions;
  /// The in-tree plugins whose Filter has a defect in this release, each in its form without it.
  std::vector<std::pair<PluginId, PluginPtr>> asDocumented;
  /// The id of DefaultPreemption, whose work the reference does itself.
  PluginId preemption = noPlugin;
  /// DefaultPreemption's arguments. It stops looking once it has this many candidates, and this
  /// share of the nodes.
  std::size_t minCandidates = 100;
  std::size_t minCandidatePercent = 10;
  /// The plugins and extenders that are enabled and can reject a pod, but are not modelled.
  std::vector<std::string> unmodelled;
  /// Whether a DeviceClass can provide an extended resource, and whether a CSIDriver can require to
  /// be on a pod's node. Neither is modelled.
  bool hasDeviceResources = false;
  bool checksDrivers = false;
  /// The plugins that withoutIdlePlugins has taken out.
  PluginSet idle = 0;
  /// For each hook, the plugins that have effects there.
  std::array<PluginSet, hookNames.size()> withEffects{};
  /// The plugins whose PreBind has effects or can wait, and those of them that run side by side.
  PluginSet preBinders = 0;
  PluginSet parallelPreBinders = 0;
  /// The plugins that keep state in another process, and their host.
  PluginSet hosted = 0;
  const PluginHost* host = nullptr;

  const std::vector<PluginId>& at(ExtensionPoint point) const {
    return order.at(static_cast<std::size_t>(point));
  }
  PluginSet withEffectsAt(Hook hook) const {
    return withEffects.at(static_cast<std::size_t>(hook));
  }
  bool isHosted(PluginId plugin) const { return (hosted & only(plugin)) != 0; }
  bool runs(PluginId plugin, ExtensionPoint point) const;
  const std::string& nameOf(PluginId plugin) const { return plugins.at(plugin)->name(); }
  std::vector<std::string> namesOf(PluginSet set) const;
};

/// Builds the configuration's profiles. A plugin file with the name of an in-tree plugin replaces
/// that plugin. Any other file is added to every profile, unless the configuration enables it
/// somewhere.
std::vector<Profile> buildProfiles(const SchedulerConfig& config,
                                   std::span<const Document> pluginFiles, const Release& release,
                                   ArgumentCheck check = ArgumentCheck::Made);

/// Returns the names of the files that buildProfiles adds to every profile.
std::vector<std::string> addedToEveryProfile(const SchedulerConfig& config,
                                             std::span<const Document> pluginFiles);

/// Returns the registration that releases before 1.37 add for a plugin that registers for new
/// nodes. A node is often created with a taint, so it becomes usable only when that is removed.
std::optional<Registration> taintFallback(std::span<const Registration> registrations,
                                          const Release& release);

/// Returns the profile without these plugins, which must have nothing to do with the pods that it
/// is used for. They keep their ids and their PostFilter.
Profile withoutIdlePlugins(Profile profile, PluginSet idle);

/// Returns what the pod needs among these objects that is not modelled: the plugins without a model
/// that would not return Skip, and as "PLUGIN with FEATURE" what the models of the others lack.
std::vector<std::string> unmodelledFor(const Profile& profile, const Object& pod,
                                       const Snapshot& cluster);

/// The plugins of the newest release's default profile.
const std::vector<std::string>& defaultPluginNames();

}  // namespace schedcheck
