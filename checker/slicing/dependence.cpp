#include "checker/slicing/dependence.hpp"

#include <algorithm>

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

}  // namespace

std::string pluginThatLinksPods(const SchedulerSetup& setup, const Object& pod) {
  for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
    if (linksPods(*plugin)) return plugin->name();
  }
  return "";
}

}  // namespace schedcheck
