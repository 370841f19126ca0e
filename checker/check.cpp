#include "checker/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/conduct.hpp"
#include "checker/derive.hpp"
#include "checker/exploration.hpp"
#include "checker/replay.hpp"
#include "checker/search/parallel.hpp"
#include "reference/api_server.hpp"

namespace schedcheck {
namespace {

/// The searches of one world under one setup, from no change up to the bound. Those without races
/// come first, so that a finding which needs none is shown without one.
struct Campaign {
  Campaign(const World& world, const Setup& setup, const CheckOptions& options, int bound)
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

  std::map<Diagnosis, const Execution*> witnesses() const {
    std::map<Diagnosis, const Execution*> all;
    for (const auto* some : {&calm, &whole.witnesses}) {
      for (const auto& [diagnosis, witness] : *some) all.emplace(diagnosis, &witness.execution);
    }
    return all;
  }

  Testbed testbed;
  Environment environment;
  std::map<Diagnosis, Witness> calm;
  Exploration whole;
  std::optional<int> completedBound;
  std::optional<int> lagBound;
};

void noteLimit(const Campaign& campaign, CheckReport& report) {
  const search::Stop stop = campaign.whole.statistics.stop;
  report.completedBound = campaign.completedBound;
  report.isComplete = stop == search::Stop::Complete;
  if (report.isComplete) return;
  const auto& completed = campaign.completedBound;
  report.caveats.push_back(
      fmt::format("{}; {}", limitText(stop),
                  completed ? fmt::format("the search is complete up to --changes {}", *completed)
                            : "no bound was completed"));
}

void noteGaps(const Campaign& campaign, const CheckOptions& options, CheckReport& report) {
  const Scheduler& scheduler = campaign.testbed.scheduler;
  std::vector<std::string>& caveats = report.caveats;
  noteLimit(campaign, report);
  for (const RevId id : campaign.environment.pendingPods()) {
    const Revision& pod = scheduler.catalog()[id];
    report.pendingPods.push_back(pod.name.text());
    if (const auto names = unmodelledFor(scheduler.framework().profileOf(id), pod);
        !names.empty()) {
      caveats.push_back(pod.name.text() + " needs what is not modelled: " + join(names));
    }
  }
  if (campaign.whole.someVictimOrdersUntried) {
    caveats.emplace_back(tooManyVictimOrders);
  }
  if (report.pendingPods.empty()) {
    caveats.emplace_back(
        "the input has no pending pod for this scheduler, so nothing was exercised");
    return;
  }
  const PropertySet asked = scheduler.setup().hasOpaquePlugin ? only(Property::PluginBehaves) : 0;
  noteVacuity(campaign.whole.exercised | asked, options.properties.value_or(0), options.plugins,
              campaign.whole.rejectors, caveats);
  for (const Document& plugin : options.plugins) {
    const std::string& name = plugin["name"].text();
    if (remoteOf(plugin) != nullptr && campaign.whole.rejectors.contains(name) &&
        !campaign.whole.lifted.contains(name)) {
      caveats.push_back("no change lifted a rejection by " + name +
                        "; give a sample that it accepts, or vary a field that it reads");
    }
  }
}

/// With plugins of the user's, a finding is theirs only if it cannot be laid at the release's door.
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
  if (report.isComplete) noteLimit(*onFlawless, report);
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

std::vector<Finding> findingsIn(World world, const Setup& setup, const CheckOptions& options,
                                CheckReport& report) {
  std::ranges::move(completeWorld(world, setup, options.search.limits),
                    std::back_inserter(report.passedOver));
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    report.changes.push_back(change.text());
    if (!options.search.limits.isLate()) rehearse(setup, world.objects, change);
  }

  const Campaign campaign(world, setup, options, report.bound);
  report.lagBound = campaign.lagBound;
  report.statistics = campaign.whole.statistics;
  report.exercised = campaign.whole.exercised & report.checked;
  noteGaps(campaign, options, report);

  const search::Limits shrinking = withGrace(options.search.limits);
  const auto witnesses = campaign.witnesses();
  std::vector<std::optional<Finding>> replayed(witnesses.size());
  search::forEachInParallel(replayed.size(), options.search.threads, [&](std::size_t i) {
    const auto& [diagnosis, execution] = *std::next(witnesses.begin(), static_cast<int>(i));
    try {
      replayed[i] = makeFinding(campaign.testbed, *execution, diagnosis, {shrinking}).value();
    } catch (const NoReplay&) {
      if (!setup.hasOpaquePlugin) throw;
    }
  });
  std::vector<Finding> findings;
  for (std::optional<Finding>& finding : replayed) {
    if (!finding) continue;
    if (isAdvice(finding->diagnosis.property)) finding->excuse = "it is advice";
    findings.push_back(std::move(*finding));
  }
  if (findings.size() < replayed.size()) {
    report.caveats.emplace_back(
        "a violation did not come up again, so a plugin's answers depend on what it was asked "
        "before; it may need a Reset or a Settle hook");
  }
  if (!options.plugins.empty()) excuseRelease(world, options, findings, report);
  for (Finding& finding : findings) finding.defects = blame(options.release, finding);
  return findings;
}

}  // namespace

std::vector<std::string> completeWorld(World& world, const Setup& setup,
                                       const search::Limits& limits) {
  std::vector<Name> mentioned;
  std::vector<Name> created;
  for (Object& object : world.objects) {
    object = storedBy(setup.release, object);
    mentioned.push_back(object.name);
    created.push_back(object.name);
    for (const Symbol side : {"podAffinity", "podAntiAffinity"}) {
      const Value& terms =
          object.spec()["affinity"][side]["requiredDuringSchedulingIgnoredDuringExecution"];
      for (const Value& term : terms.items()) {
        for (const Value& space : term["namespaces"].items())
          mentioned.push_back({Kind::Namespace, {}, space.symbol()});
      }
    }
  }
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    mentioned.push_back(change.target);
    if (change.verb == Change::Verb::Create) created.push_back(change.target);
  }
  std::ranges::move(impliedNamespaces(mentioned, created), std::back_inserter(world.objects));
  std::vector<std::string> unread;
  for (const Object& object : world.objects) {
    if (object.isPending() && setup.profileOf(object) == nullptr)
      unread.push_back("pending Pod of " + object.scheduler.text());
  }
  if (world.changes) return unread;

  const Survey reads = survey(world, setup, limits);
  world.changes = deriveChanges(world, setup, reads, limits);
  for (const Object& object : world.objects) {
    if (object.name.kind > Kind::VolumeAttachment && !reads.reads(object.name) &&
        !setup.hasOpaquePlugin) {
      unread.push_back(info(object.name.kind).name);
    }
  }
  return unread;
}

CheckReport check(World world, const CheckOptions& options) {
  const auto started = search::Limits::Clock::now();
  const Setup setup(options.release, world.config, combinePlugins(options.plugins, world.plugins));
  CheckReport report;
  report.release = options.release.name();
  report.bound = options.bound.value_or(world.bound.value_or(defaultBound));
  report.shard = options.shard;
  report.derived = !world.changes;
  report.passedOver = world.passedOver;
  report.checked = options.properties.value_or(findProperties(world.properties));
  for (const Fault fault : world.faults) report.faults.push_back(faultNames()[number(fault)]);
  std::vector<Finding> findings;
  try {
    findings = findingsIn(std::move(world), setup, options, report);
  } catch (const RemoteLost&) {
    report.isComplete = false;
    report.caveats.emplace_back("the search ended with the adapter");
  }
  addConduct(setup, findings, report);
  report.conclude(std::move(findings));
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
