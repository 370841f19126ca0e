#include "checker/findings/attribution.hpp"

#include <algorithm>

#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {
namespace {

/// They may read the kinds of a plugin that is left out.
SchedulerConfig withoutInvariants(SchedulerConfig config) {
  config.invariants = {};
  return config;
}

}  // namespace

Attribution::Attribution(const Release& release, const World& world,
                         const std::vector<Document>& plugins)
    : release_(release),
      hasPlugins_(!plugins.empty()),
      without_(release, withoutInvariants(world.config), world.plugins),
      defectFree_(release.withoutDefects(), world.config, combinePlugins(plugins, world.plugins)) {}

std::optional<Limitation> Attribution::downgradeReasonFor(const Finding& finding) const {
  if (reproduces(defectFree_, finding.scenario, finding.violationId)) return std::nullopt;
  const bool isInvariant = finding.violationId.property == Property::Invariant;
  if (hasPlugins_ && !isInvariant && reproduces(without_, finding.scenario, finding.violationId))
    return Limitation{Limitation::Kind::AlsoWithoutPlugins};
  const bool namesPlugin = std::ranges::any_of(
      defectFree_.pluginFiles,
      [&](const Document& plugin) { return plugin["name"].text() == finding.violationId.plugin; });
  if ((namesPlugin || isInvariant) && !finding.race) return std::nullopt;
  return Limitation{Limitation::Kind::ReleaseDefect};
}

bool Attribution::carriesOver(Finding& finding) const {
  const SchedulerSetup given(release_, finding.scenario.config, defectFree_.pluginFiles);
  if (!reproduces(given, finding.scenario, finding.violationId)) return false;
  finding.release = release_.name();
  return true;
}

}  // namespace schedcheck
