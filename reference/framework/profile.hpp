// A scheduler profile: which plugins run at each extension point, and which events they hear of.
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

/// A position in Profile::plugins, and a set of them as bits.
using PluginId = std::uint8_t;
using PluginSet = std::uint32_t;
constexpr PluginId noPlugin = 32;

constexpr PluginSet only(PluginId plugin) {
  return plugin == noPlugin ? 0 : PluginSet{1} << plugin;
}

/// One row of the hint table.
struct Subscription {
  PluginId plugin{};
  Registration registration;
  /// Its position among the plugin's own registrations.
  std::size_t index = 0;
};

struct Profile {
  Symbol name;
  std::vector<PluginPtr> plugins;
  std::array<std::vector<PluginId>, pointNames.size()> order;
  std::vector<Subscription> subscriptions;
  /// DefaultPreemption, which the reference runs itself.
  PluginId preemption = noPlugin;
  /// Its arguments: it stops looking once it has this many candidates, and this share of the nodes.
  std::size_t minCandidates = 100;
  std::size_t minCandidatePercent = 10;
  /// What is enabled and can reject a pod, but is not modelled.
  std::vector<std::string> unmodelled;

  const std::vector<PluginId>& at(ExtensionPoint point) const {
    return order.at(static_cast<std::size_t>(point));
  }
  bool runs(PluginId plugin, ExtensionPoint point) const;
  const std::string& nameOf(PluginId plugin) const { return plugins.at(plugin)->name(); }
  std::vector<std::string> namesOf(PluginSet set) const;
};

/// One profile for each of the configuration's. A plugin file with an in-tree name takes that
/// plugin's place. Any other joins every profile, unless the configuration enables it somewhere.
std::vector<Profile> buildProfiles(const SchedulerConfig& config,
                                   std::span<const Document> pluginFiles, const Release& release,
                                   ArgumentCheck check = ArgumentCheck::Made);

/// What the release registers on behalf of a plugin with these registrations. A node is often born
/// tainted, so its real arrival is the taint's removal.
std::optional<Registration> taintFallback(std::span<const Registration> registrations,
                                          const Release& release);

/// The profile's unmodelled filters that would not Skip this pod.
std::vector<std::string> unmodelledFor(const Profile& profile, const Object& pod);

/// The in-tree plugins of the default profile, in its order.
const std::vector<std::string>& defaultPluginNames();

}  // namespace schedcheck
