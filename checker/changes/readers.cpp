#include "checker/changes/readers.hpp"

#include <algorithm>

#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {
namespace {

Depth depthFor(const SchedulerSetup& setup, const std::string& plugin) {
  return isTested(setup, plugin) ? Depth::Everything : Depth::Rules;
}

/// A plugin in another process may be a fork of any in-tree one, so their texts stand in for it.
std::vector<PluginPtr> textsFor(const SchedulerSetup& setup, const PluginPtr& plugin,
                                const Object& pod) {
  if (!plugin->isOutOfProcess()) return {plugin};
  auto arguments =
      std::ranges::find(setup.config.profiles, pod.scheduler, &ProfileConfig::name)->arguments;
  std::vector<PluginPtr> texts;
  for (const Document& file : inTreePluginFiles()) {
    const std::string& name = file["name"].text();
    const auto isIt = [&](const PluginPtr& one) {
      return one->name() == name && !one->isOutOfProcess();
    };
    if (std::ranges::none_of(setup.profileOf(pod)->plugins, isIt))
      texts.push_back(loadInTreePlugin(name, arguments[name], setup.release));
  }
  return texts;
}

}  // namespace

Readers readersOf(const SchedulerSetup& setup, const Objects& objects) {
  Readers readers;
  for (const Object& pod : objects) {
    if (!awaitsScheduling(pod, setup)) continue;
    const Profile& profile = *setup.profileOf(pod);
    for (const PluginPtr& plugin : profile.plugins)
      readers[plugin->name()].emplace_back(plugin, &pod);
  }
  return readers;
}

void addReadsOf(const SchedulerSetup& setup, const Objects& objects, const std::string& name,
                ReadSet& reads, const search::Limits& limits) {
  const Snapshot cluster = snapshotOf(objects);
  const Readers readers = readersOf(setup, objects);
  if (!readers.contains(name)) return;
  for (const auto& [plugin, pod] : readers.at(name)) {
    for (const PluginPtr& text : textsFor(setup, plugin, *pod))
      addReads(*text, *pod, cluster,
               plugin->isOutOfProcess() ? Depth::Rules : depthFor(setup, name), reads, limits);
  }
}

ReadSet readsOf(const SchedulerSetup& setup, const Objects& objects, const search::Limits& limits) {
  ReadSet reads;
  for (const auto& [name, judged] : readersOf(setup, objects))
    addReadsOf(setup, objects, name, reads, limits);
  return reads;
}

}  // namespace schedcheck
