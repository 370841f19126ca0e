#include "reference/framework/scheduler_setup.hpp"

#include <algorithm>

#include "reference/framework/plugin_analysis.hpp"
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
  for (const Profile& profile : profiles) {
    for (const PluginPtr& plugin : profile.plugins) {
      listsPendingPods |= plugin->readsPendingPods();
      hasOutOfProcessPlugin |= plugin->isOutOfProcess();
      for (const Kind cache : plugin->pluginCaches()) appendUnique(pluginCaches, cache);
    }
  }
  readsScheduledCondition = !ignoresScheduledCondition(*this);
}

bool awaitsScheduling(const Object& object, const SchedulerSetup& setup) {
  return object.isPending() && !object.terminating && setup.profileOf(object) != nullptr;
}

bool isTested(const SchedulerSetup& setup, const std::string& plugin) {
  return std::ranges::any_of(setup.pluginFiles,
                             [&](const Document& file) { return file["name"].text() == plugin; });
}

}  // namespace schedcheck
