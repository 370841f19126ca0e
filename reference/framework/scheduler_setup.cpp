#include "reference/framework/scheduler_setup.hpp"

#include <algorithm>

#include "reference/framework/plugin_analysis.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {

SchedulerSetup::SchedulerSetup(Release which, SchedulerConfig configuration,
                               std::vector<Document> files, ArgumentCheck check)
    : release(std::move(which)),
      config(std::move(configuration)),
      pluginFiles(std::move(files)),
      profiles(buildProfiles(config, pluginFiles, release, check)),
      eventRules(release),
      copiesTopologyLabels(release.row().apiServer.contains("copiesTopologyLabels")) {
  if (config.invariants.has("invariants")) {
    worldRules = std::make_shared<const CompiledPlugin>(config.invariants, pluginFiles);
    invariants = invariantsOf(*worldRules);
  }
  for (const Profile& profile : profiles) {
    if (profile.host != nullptr) hosts.push_back(profile.host);
    for (const PluginPtr& plugin : profile.plugins) {
      std::ranges::move(plugin->invariants(), std::back_inserter(invariants));
      listsPendingPods |= plugin->readsPendingPods();
      hasOutOfProcessPlugin |= plugin->isOutOfProcess();
      for (const Kind cache : plugin->pluginCaches()) appendUnique(pluginCaches, cache);
      hasVolumeControllers |= config.hasControllers && plugin->name() == "VolumeBinding";
      hasClaimController |= config.hasControllers && plugin->name() == "DynamicResources";
      if (plugin->compiled() == nullptr) continue;
      for (const auto& [cache, activates] : plugin->compiled()->pluginCaches) {
        if (!activates && info(cache).cacheSource == CacheSource::Listener)
          appendUnique(silentCaches, cache);
      }
    }
  }
  if (invariants.size() > maxInvariants)
    throw InputError("more than the limit of " + std::to_string(maxInvariants) + " invariants");
  readsScheduledCondition = !ignoresScheduledCondition(*this);
}

SchedulerConfig configEnabling(const SchedulerSetup& setup) {
  std::vector<Value> profiles(setup.profiles.size());
  std::ranges::copy(setup.config.body["profiles"].items(), profiles.begin());
  for (const std::string& name : addedToEveryProfile(setup.config, setup.pluginFiles)) {
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      const Profile& profile = setup.profiles[i];
      const auto plugin = std::ranges::find(profile.plugins, name, &Plugin::name);
      const auto enableAt = [&](Symbol point) {
        const Path list{"plugins", point, "enabled"};
        profiles[i] =
            profiles[i].with(list, profiles[i].at(list).appended(Value::map({{"name", name}})));
      };
      if (plugin == profile.plugins.end()) continue;
      enableAt("multiPoint");
      if (profile.runs(static_cast<PluginId>(plugin - profile.plugins.begin()),
                       ExtensionPoint::Bind))
        enableAt("bind");
    }
  }
  // multiPoint would also enable a plugin's QueueSort, and kube-scheduler refuses a second one.
  const Path unsorted{"plugins", "queueSort", "disabled"};
  for (Value& profile : profiles) {
    const auto dropsPrioritySort = [](const Value& one) {
      return one["name"].text() == "*" || one["name"].text() == "PrioritySort";
    };
    if (profile["plugins"].has("queueSort") ||
        std::ranges::any_of(profile["plugins"]["multiPoint"]["disabled"].items(),
                            dropsPrioritySort))
      continue;
    for (const Document& file : setup.pluginFiles)
      profile = profile.with(
          unsorted, profile.at(unsorted).appended(Value::map({{"name", file["name"].text()}})));
  }
  return configOf(setup.config.body.with({"profiles"}, Value::list(std::move(profiles))),
                  setup.config);
}

bool awaitsScheduling(const Object& object, const SchedulerSetup& setup) {
  return object.isPending() && !object.terminating && setup.profileOf(object) != nullptr;
}

std::map<ObjectKey, std::vector<std::string>> unmodelledAmong(std::span<const Object> objects,
                                                              const SchedulerSetup& setup) {
  const Snapshot cluster = snapshotOf(objects);
  std::map<ObjectKey, std::vector<std::string>> needs;
  for (const Object& pod : objects) {
    const Profile* profile = pod.isPending() ? setup.profileOf(pod) : nullptr;
    if (profile == nullptr) continue;
    for (const std::string& name : unmodelledFor(*profile, pod, cluster))
      appendUnique(needs[pod.name], name);
  }
  return needs;
}

bool isTested(const SchedulerSetup& setup, const std::string& plugin) {
  return std::ranges::any_of(setup.pluginFiles,
                             [&](const Document& file) { return file["name"].text() == plugin; });
}

}  // namespace schedcheck
