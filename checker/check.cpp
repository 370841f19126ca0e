#include "checker/check.hpp"

#include <algorithm>

#include "checker/conduct.hpp"
#include "checker/scope/controllers.hpp"
#include "checker/scope/parts.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {
namespace {

/// What was asked for, or given, in vain.
void noteIdleness(const Examination& found, const Setup& setup, const CheckOptions& options,
                  std::vector<std::string>& caveats) {
  const PropertySet asked = setup.hasOpaquePlugin ? only(Property::PluginBehaves) : 0;
  noteVacuity(found.report.exercised | asked, options.properties.value_or(0), options.plugins,
              found.rejectors, caveats);
  for (const Document& plugin : options.plugins) {
    const std::string& name = plugin["name"].text();
    if (remoteOf(plugin) != nullptr && found.rejectors.contains(name) &&
        !found.lifted.contains(name)) {
      caveats.push_back("no change lifted a rejection by " + name +
                        "; give a sample that it accepts, or vary a field that it reads");
    }
  }
}

std::string adviceFor(const World& world, const CheckOptions& options, bool hadWorkloads) {
  const auto has = [&](const auto& test) { return std::ranges::any_of(world.objects, test); };
  if (world.isWritten) return "";
  if (has([](const Object& one) { return one.isPending() && !one.terminating; }))
    return "; for the pods of another scheduler, give a configuration with its profile";
  if (has([](const Object& one) { return !one.node.empty(); })) {
    return options.whole ? "; --pod NAME checks a placed pod"
                         : "; no placed pod has constraints, but --pod NAME checks any";
  }
  if (hadWorkloads) return "; its workloads want no pod";
  return world.objects.empty() && world.passedOver.empty()
             ? "; give pods or workloads too, or run `prove --config` on the configuration"
             : "; give pods or workloads too";
}

}  // namespace

CheckReport check(World world, const CheckOptions& options) {
  const auto started = search::Limits::Clock::now();
  const Setup setup(options.release, world.config, combinePlugins(options.plugins, world.plugins));
  const int bound = options.bound.value_or(world.bound.value_or(defaultBound));
  Examination found;
  CheckReport& report = found.report;
  Preparation preparation;
  try {
    std::set<std::string> controllers;
    for (const Workload& workload : world.workloads) controllers.insert(workload.kind);
    preparation = runControllers(world, setup, options.search.limits);
    found = examineInParts(world, setup, options, bound);
    // No plugin has read them, but they have had their say.
    std::erase_if(report.passedOver, [&](const auto& kind) { return controllers.contains(kind); });
    if (!report.pendingPods.empty()) {
      noteIdleness(found, setup, options, report.caveats);
    } else if (report.isComplete) {
      report.caveats.push_back(
          "the input has no pending pod for this scheduler, so nothing was exercised" +
          adviceFor(world, options, !controllers.empty()));
    }
  } catch (const RemoteLost&) {
    report.caveats.emplace_back("the search ended with the adapter");
  }
  const auto prepend = [](std::vector<std::string>& to, const std::vector<std::string>& items) {
    to.insert(to.begin(), items.begin(), items.end());
  };
  prepend(report.remarks, preparation.remarks);
  prepend(report.leftOut, preparation.leftOut);
  prepend(report.passedOver, world.passedOver);
  report.release = options.release.name();
  report.bound = bound;
  report.shard = options.shard;
  report.derived = !world.changes;
  report.checked = options.properties.value_or(findProperties(world.properties));
  report.exercised &= report.checked;
  for (const Fault fault : world.faults) report.faults.push_back(faultNames()[number(fault)]);
  addConduct(setup, found.findings, report);
  report.conclude(std::move(found.findings));
  report.seconds = search::secondsSince(started);
  return std::move(report);
}

}  // namespace schedcheck
