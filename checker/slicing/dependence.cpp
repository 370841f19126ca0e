#include "checker/slicing/dependence.hpp"

#include <algorithm>
#include <map>

#include "checker/trace/trace.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck {
namespace {

bool linksPods(const Plugin& plugin) {
  const auto isOfPods = [](Kind copy) { return originalOf(copy) == Kind::Pod; };
  if (plugin.readsPendingPods() || std::ranges::any_of(plugin.pluginCaches(), isOfPods))
    return true;
  // The code of an out-of-process plugin is unknown, so implementing either point is enough.
  if (plugin.isOutOfProcess())
    return plugin.implements(ExtensionPoint::Reserve) || plugin.implements(ExtensionPoint::Permit);
  const CompiledPlugin* program = plugin.compiled();
  if (program == nullptr || !program->rules.contains(ExtensionPoint::Permit)) return false;
  const auto waits = [](const Rule* rule) { return rule->status.code == Code::Wait; };
  return program->activate ||
         std::ranges::any_of(flattened(program->rules.at(ExtensionPoint::Permit)), waits);
}

/// The plugins that can reserve something for the pod.
PluginSet reservingPlugins(const SchedulerSetup& setup, const Object& pod) {
  const Profile& profile = *setup.profileOf(pod);
  PluginSet plugins = 0;
  for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
    if (profile.plugins[id]->hasEffects(Hook::Reserve) && profile.plugins[id]->appliesTo(pod))
      plugins |= only(static_cast<PluginId>(id));
  }
  return plugins;
}

/// Runs the scheduler without races. Returns the pods that one of those plugins has rejected in the
/// end, each with the plugin's name.
std::map<ObjectKey, std::string> rejectedByReservingPlugins(const std::vector<Object>& objects,
                                                            const SchedulerSetup& setup) {
  constexpr std::size_t maxStepsPerPod = 200;
  Testbed testbed(setup);
  std::vector<RevisionId> api;
  api.reserve(objects.size());
  for (const Object& object : objects) api.push_back(testbed.revisions.introduce(object));
  State state = testbed.scheduler.start(testbed.revisions.setOf(api), true);
  for (std::size_t left = maxStepsPerPod * state.queue.entries.size(); left > 0; --left) {
    const Steps steps = testbed.scheduler.sequentialSteps(state);
    if (steps.empty()) break;
    StepLog stepLog;
    testbed.scheduler.apply(state, steps.front(), stepLog);
  }
  std::map<ObjectKey, std::string> rejected;
  for (const QueuedPodInfo& entry : state.queue.entries) {
    const Revision& pod = testbed.revisions[entry.pod];
    if (const PluginSet plugins = entry.rejectors & reservingPlugins(setup, pod); plugins != 0)
      rejected[pod.name] = setup.profileOf(pod)->namesOf(plugins).front();
  }
  return rejected;
}

}  // namespace

std::string pluginThatLinksPods(const SchedulerSetup& setup, const Object& pod) {
  for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
    if (linksPods(*plugin)) return plugin->name();
  }
  return "";
}

/// Looks for a pod that is rejected when all are scheduled, but not when it is alone.
std::string pluginThatPodsCompeteIn(const World& world, const SchedulerSetup& setup) {
  const auto contenders = std::ranges::count_if(world.objects, [&](const Object& one) {
    return awaitsScheduling(one, setup) && reservingPlugins(setup, one) != 0;
  });
  if (contenders < 2) return "";
  for (const auto& [pod, plugin] : rejectedByReservingPlugins(world.objects, setup)) {
    std::vector<Object> alone = world.objects;
    std::erase_if(alone,
                  [&, own = pod](const Object& one) { return one.isPending() && one.name != own; });
    if (rejectedByReservingPlugins(alone, setup).empty()) return plugin;
  }
  return "";
}

}  // namespace schedcheck
