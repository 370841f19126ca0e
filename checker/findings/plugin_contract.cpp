#include "checker/findings/plugin_contract.hpp"

#include <algorithm>

#include "checker/replay/trace_to_scenario.hpp"

namespace schedcheck {
namespace {

/// Whether some profile runs the plugin at one of these points.
bool runsAtAny(const SchedulerSetup& setup, const std::string& plugin,
               std::initializer_list<ExtensionPoint> points) {
  return std::ranges::any_of(setup.profiles, [&](const Profile& profile) {
    return std::ranges::any_of(points, [&](ExtensionPoint point) {
      return std::ranges::any_of(profile.at(point),
                                 [&](PluginId id) { return profile.nameOf(id) == plugin; });
    });
  });
}

void addLimitations(const SchedulerSetup& setup, const std::string& plugin,
                    const PluginDiagnostics& diagnostics, Report& report) {
  using enum Limitation::Kind;
  for (const auto& [kind, details] : {std::pair{NotFollowed, &diagnostics.unmodelled},
                                      {NeverCalled, &diagnostics.uncalled},
                                      {UnmatchedRegistration, &diagnostics.unmatched},
                                      {StatesCompared, &diagnostics.assumptions}}) {
    for (const std::string& detail : *details) report.limit({{kind, plugin, {detail}}});
  }
  for (const ExtensionPoint point : diagnostics.uncalledPoints) {
    if (runsAtAny(setup, plugin, {point})) report.limit({{NeverCalled, plugin, {nameOf(point)}}});
  }
  // A plugin that only follows the others has no rejection to test.
  using enum ExtensionPoint;
  const auto hostsIt = [&](const Profile& profile) {
    return std::ranges::count(profile.namesOf(profile.hosted), plugin) > 0;
  };
  if (!runsAtAny(setup, plugin, {PreEnqueue, PreFilter, Filter, Reserve, Permit}) &&
      std::ranges::any_of(setup.profiles, hostsIt))
    std::erase(report.limitations, Limitation{PluginNeverRejected, plugin});
}

}  // namespace

void addContractViolations(const SchedulerSetup& setup, std::vector<Finding>& findings,
                           Report& report) {
  for (const Document& plugin : setup.pluginFiles) {
    const Remote* remote = remoteOf(plugin);
    if (remote == nullptr) continue;
    report.checked |= only(Property::PluginBehaves);
    report.exercised |= only(Property::PluginBehaves);
    const PluginDiagnostics diagnostics = remote->diagnostics();
    addLimitations(setup, plugin["name"].text(), diagnostics, report);
    for (const ContractViolation& violation : diagnostics.violations) {
      const ViolationId id{Property::PluginBehaves, plugin["name"].text(), violation.rule, ""};
      // The search may have found it too, with the run that leads to it.
      const auto found = std::ranges::find(findings, id, &Finding::violationId);
      if (found != findings.end() && !found->trace.empty()) {
        if (found->summary == violation.summary) found->detail = violation.detail;
        continue;
      }
      Finding& finding = findings.emplace_back(
          id, violation.summary, scenarioOf(violation.objects, violation.before, violation.after));
      finding.scenario.description = violation.summary;
      finding.scenario.config = setup.config;
      finding.scenario.plugins = setup.pluginFiles;
      finding.scenario.steps.emplace_back(
          PropertyAssertion{info(Property::PluginBehaves).name, {}});
      finding.release = setup.release.name();
      finding.detail = violation.detail;
      if (violation.isAdvice) finding.downgradeReason = {Limitation::Kind::NoLostWakeup};
    }
  }
}

}  // namespace schedcheck
