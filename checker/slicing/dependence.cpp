#include "checker/slicing/dependence.hpp"

#include <algorithm>

#include "checker/changes/complete_world.hpp"
#include "checker/changes/settling.hpp"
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

}  // namespace

std::string pluginThatLinksPods(const SchedulerSetup& setup, const Object& pod) {
  for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
    if (linksPods(*plugin)) return plugin->name();
  }
  return "";
}

/// Schedules all pods without races, and looks for one that is rejected although it would be bound
/// if it were alone.
std::string pluginThatPodsCompeteIn(const World& world, const SchedulerSetup& setup) {
  constexpr std::ptrdiff_t maxStepsPerPod = 200;
  const auto contenders = std::ranges::count_if(world.objects, [&](const Object& one) {
    return awaitsScheduling(one, setup) && reservingPlugins(setup, one) != 0;
  });
  if (contenders < 2) return "";
  Testbed testbed(setup);
  std::vector<RevisionId> objects;
  for (const Object& object : withGeneratedClaims(world.objects, setup))
    objects.push_back(testbed.revisions.introduce(object));
  const ObjectSetId api = testbed.revisions.setOf(objects);
  State state = testbed.scheduler.start(api, true);
  for (auto left = maxStepsPerPod * (contenders + std::ssize(state.queue.entries)); left > 0;
       --left) {
    const Steps steps = testbed.scheduler.sequentialSteps(state);
    if (steps.empty()) break;
    StepLog stepLog;
    testbed.scheduler.apply(state, steps.front(), stepLog);
    for (const Cycle& cycle : state.cycles) {
      const Revision& pod = testbed.revisions[cycle.pod];
      const PluginSet rejectors = cycle.rejectors & reservingPlugins(setup, pod);
      if (rejectors != 0 &&
          testbed.monitor.oracle().wouldGetBound(testbed.revisions.lookUp(api, pod.objectId), api))
        return setup.profileOf(pod)->namesOf(rejectors).front();
    }
  }
  return "";
}

}  // namespace schedcheck
