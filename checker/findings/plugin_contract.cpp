#include "checker/findings/plugin_contract.hpp"

#include <algorithm>

#include "checker/explore/environment.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {

void checkStaleState(const SchedulerSetup& setup, const std::vector<Object>& objects,
                     const Change& change) {
  if (!setup.hasOutOfProcessPlugin) return;
  const auto after = changed(objects, change, setup.release);
  if (!after) return;
  for (const Object& pod : objects) {
    if (!awaitsScheduling(pod, setup) || pod.name == change.target) continue;
    for (const PluginPtr& plugin : setup.profileOf(pod)->plugins) {
      if (plugin->isOutOfProcess())
        plugin->checkStaleState(pod, snapshotOf(objects), snapshotOf(*after));
    }
  }
}

void checkStaleState(const SchedulerSetup& setup, const Scenario& scenario) {
  std::vector<Object> objects;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr) continue;
    checkStaleState(setup, objects, *change);
    objects = changed(objects, *change, setup.release).value_or(objects);
  }
}

void addContractViolations(const SchedulerSetup& setup, std::vector<Finding>& findings,
                           Report& report) {
  for (const Document& plugin : setup.pluginFiles) {
    const Remote* remote = remoteOf(plugin);
    if (remote == nullptr) continue;
    report.checked |= only(Property::PluginBehaves);
    report.exercised |= only(Property::PluginBehaves);
    const PluginDiagnostics diagnostics = remote->diagnostics();
    using enum Limitation::Kind;
    for (const auto& [kind, details] : {std::pair{NotFollowed, &diagnostics.unmodelled},
                                        {NeverCalled, &diagnostics.uncalled},
                                        {UnmatchedRegistration, &diagnostics.unmatched}}) {
      for (const std::string& detail : *details)
        report.limit({{kind, plugin["name"].text(), {detail}}});
    }
    for (const ContractViolation& violation : diagnostics.violations) {
      Finding& finding = findings.emplace_back(
          ViolationId{Property::PluginBehaves, plugin["name"].text(), violation.rule, ""},
          violation.summary, scenarioOf(violation.objects, violation.before, violation.after));
      finding.scenario.description = violation.summary;
      finding.scenario.config = setup.config;
      finding.scenario.plugins = setup.pluginFiles;
      finding.scenario.steps.emplace_back(
          PropertyAssertion{info(Property::PluginBehaves).name, {}});
      finding.release = setup.release.name();
      finding.detail = violation.detail;
      if (violation.isAdvice) finding.downgradeReason = {NoLostWakeup};
    }
  }
}

}  // namespace schedcheck
