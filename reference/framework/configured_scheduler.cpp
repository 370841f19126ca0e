#include "reference/framework/configured_scheduler.hpp"

#include "support/algorithm.hpp"
#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck {

Setup::Setup(Release which, Config configuration, std::vector<Document> files, ArgumentCheck check)
    : release(std::move(which)),
      config(std::move(configuration)),
      pluginFiles(std::move(files)),
      profiles(buildProfiles(config, pluginFiles, release, check)),
      delivery(release) {
  for (const Profile& profile : profiles) {
    for (const PluginPtr& plugin : profile.plugins) {
      listsPendingPods |= plugin->readsPendingPods();
      hasOpaquePlugin |= plugin->isOpaque();
      for (const Kind copy : plugin->copies()) addOnce(copies, copy);
    }
  }
  readsScheduledCondition = !ignoresScheduledCondition(*this);
}

bool awaitsScheduling(const Object& object, const Setup& setup) {
  return object.isPending() && !object.terminating && setup.profileOf(object) != nullptr;
}

}  // namespace schedcheck
