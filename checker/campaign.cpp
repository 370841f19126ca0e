#include "checker/campaign.hpp"

#include <fmt/format.h>

#include "checker/derive.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {

Campaign::Campaign(const World& world, const Setup& setup, const CheckOptions& options, int bound)
    : testbed(setup), environment(world, setup, testbed.catalog) {
  const PropertySet wanted = options.properties.value_or(findProperties(world.properties));
  for (const bool isCalm : {true, false}) {
    for (int changes = 0; changes <= bound; ++changes) {
      // With many pods even the calm search can be endless, and it proves no bound.
      search::Options limited = options.search;
      const auto now = search::Limits::Clock::now();
      if (isCalm) limited.limits.deadline = now + ((limited.limits.deadline - now) / 2);
      const Machine machine(testbed, environment,
                            {changes, isCalm, options.reductions, options.lag,
                             (wanted & only(Property::EventuallyScheduled)) != 0, options.shard});
      Exploration found = explore(testbed, machine, wanted, limited);
      (isCalm ? calm : whole.witnesses).merge(found.witnesses);
      whole.statistics = found.statistics;
      whole.exercised |= found.exercised;
      whole.rejectors.merge(found.rejectors);
      whole.lifted.merge(found.lifted);
      whole.someVictimOrdersUntried |= found.someVictimOrdersUntried;
      if (found.lagBoundReached) lagBound = options.lag;
      if (found.statistics.stop != search::Stop::Complete) break;
      if (!isCalm) completedBound = changes;
    }
  }
}

std::map<Diagnosis, const Execution*> Campaign::witnesses() const {
  std::map<Diagnosis, const Execution*> all;
  for (const auto* some : {&calm, &whole.witnesses}) {
    for (const auto& [diagnosis, witness] : *some) all.emplace(diagnosis, &witness.execution);
  }
  return all;
}

void Campaign::noteLimit(CheckReport& report) const {
  const search::Stop stop = whole.statistics.stop;
  report.completedBound = completedBound;
  report.isComplete = stop == search::Stop::Complete;
  if (report.isComplete) return;
  report.caveats.push_back(fmt::format(
      "{}; {}", limitText(stop),
      completedBound ? fmt::format("the search is complete up to --changes {}", *completedBound)
                     : "no bound was completed"));
}

bool isWithin(std::size_t states, World world, const Setup& setup, const CheckOptions& options,
              int bound) {
  completeWorld(world, setup, options.search.limits);
  Testbed testbed(setup);
  const Environment environment(world, setup, testbed.catalog);
  search::Options limited = options.search;
  limited.limits.states = states;
  // The answer decides what is explored, so no shard and no choice of reductions may bear on it.
  const Machine machine(testbed, environment, {.changes = bound, .lag = options.lag});
  return explore(testbed, machine, 0, limited).statistics.stop == search::Stop::Complete;
}

void excuseRelease(const World& world, const CheckOptions& options, std::vector<Finding>& findings,
                   CheckReport& report) {
  const Setup without(options.release, world.config, world.plugins);
  const Setup flawless(options.release.withoutDefects(), world.config,
                       combinePlugins(options.plugins, world.plugins));
  std::optional<Campaign> onFlawless;
  for (Finding& finding : findings) {
    if (!finding.excuse.empty() || reproduces(flawless, finding.scenario, finding.diagnosis))
      continue;
    const bool blamesUser = std::ranges::any_of(options.plugins, [&](const Document& plugin) {
      return plugin["name"].text() == finding.diagnosis.plugin;
    });
    if (reproduces(without, finding.scenario, finding.diagnosis)) {
      finding.excuse = "it also occurs without your plugins";
    } else if (finding.race || !blamesUser) {
      finding.excuse = "it goes away when the release's own defects are off";
    }
    if (!finding.excuse.empty() && !onFlawless)
      onFlawless.emplace(world, flawless, options, report.bound);
  }
  if (!onFlawless) return;
  // A fault of the release may have stood in for one of the same kind that is the plugin's.
  if (report.isComplete) onFlawless->noteLimit(report);
  const auto witnesses = onFlawless->witnesses();
  for (Finding& finding : findings) {
    const auto own = witnesses.find(finding.diagnosis);
    if (finding.excuse.empty() || own == witnesses.end() || isAdvice(own->first.property)) continue;
    Finding other = makeFinding(onFlawless->testbed, *own->second, own->first).value();
    other.release = finding.release;
    const Setup given(options.release, other.scenario.config, flawless.pluginFiles);
    if (reproduces(given, other.scenario, other.diagnosis)) finding = std::move(other);
    finding.excuse.clear();
  }
}

}  // namespace schedcheck
