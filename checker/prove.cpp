#include "checker/prove.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "checker/prover/plugin_proof.hpp"
#include "checker/prover/small_model_bound.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"
#include "support/parallel.hpp"

namespace schedcheck::prover {
namespace {

/// The release's in-tree plugins that have effects, or those that have none.
std::vector<std::string> inTreeNames(const Release& release, bool withEffects) {
  return filterToVector(defaultPluginNames(), [&](const std::string& name) {
    const PluginPtr plugin = loadInTreePlugin(name, {}, release);
    return plugin && plugin->compiled()->effects.empty() != withEffects;
  });
}

/// A plugin with effects cannot be proved, and so is tried only if it is named.
std::vector<std::string> namesToProve(const ProveOptions& options) {
  const std::vector<std::string> provable = inTreeNames(options.release, false);
  std::vector<std::string> inTree = provable;
  std::ranges::move(inTreeNames(options.release, true), std::back_inserter(inTree));
  std::vector<std::string> names;
  for (const Document& file : options.plugins) {
    const std::string& name = file.required("name").text();
    if (std::ranges::count(names, name) > 0) file.fail("a second plugin named " + quote(name));
    names.push_back(name);
  }
  for (const std::string& name : options.names) {
    if (std::ranges::count(names, name) > 0) continue;
    if (std::ranges::count(inTree, name) == 0)
      throw InputError(unknownNameMessage("plugin or file", name, inTree));
    names.push_back(name);
  }
  return names.empty() ? provable : names;
}

bool isInTree(const Document& file) {
  const Value text = untyped(file);
  return std::ranges::any_of(inTreePluginFiles(),
                             [&](const Document& one) { return untyped(one) == text; });
}

/// Returns one proof for each plugin and each profile that enables it. Without a configuration, a
/// plugin of the user's runs beside the in-tree plugins, and not beside the user's other plugins.
/// `setups` owns what the proofs point to.
std::vector<PluginProof> proofsFor(const ProveOptions& options,
                                   std::deque<SchedulerSetup>& setups) {
  if (options.config) setups.emplace_back(options.release, *options.config, options.plugins);
  std::vector<PluginProof> proofs;
  for (const std::string& name : namesToProve(options)) {
    const auto file = std::ranges::find(options.plugins, name,
                                        [](const Document& one) { return one["name"].text(); });
    const bool isFile = file != options.plugins.end();
    const bool isUserPlugin = isFile && !options.hasInTreeRules;
    const bool isNewPlugin = isUserPlugin && !isInTree(*file);
    if (!options.config) {
      setups.emplace_back(options.release, SchedulerConfig(),
                          std::vector(file, file + (isFile ? 1 : 0)), ArgumentCheck::Waived);
    }
    const SchedulerSetup& setup = setups.back();
    const std::size_t before = proofs.size();
    for (const Profile& profile : setup.profiles) {
      const auto plugin = std::ranges::find(profile.plugins, name, &Plugin::name);
      if (plugin == profile.plugins.end()) continue;
      const auto id = static_cast<PluginId>(plugin - profile.plugins.begin());
      proofs.push_back(
          {name + (setup.profiles.size() > 1 ? " in " + profile.name.text() : ""),
           {&setup, &profile, id, options.config.has_value(), isUserPlugin, options.properties,
            options.isExhaustive && isNewPlugin, options.question, options.scope},
           {},
           isNewPlugin});
    }
    if (proofs.size() == before && (isFile || !options.names.empty())) {
      if (options.config)
        throw InputError(options.config->profiles[0].place, "no profile enables " + name);
      throw InputError("the default profile of " + options.release.name() + " lacks " + name);
    }
  }
  return proofs;
}

/// Adds a task for each kind of change that has none yet. A first translation, with no change,
/// shows which kinds and which literal keys the plugin reads. With raised bounds it can read more,
/// because fewer conditions fold to constants.
void addTasks(PluginProof& plugin, const Capacities& capacities, const ProveOptions& options) {
  ClusterSpec spec = specFor(plugin.subject, options.bounds);
  spec.capacities = capacities;
  const auto first = Obligations::build(spec, plugin.subject, options.limits);
  spec = first->cluster.spec();
  spec.capacities.clear();
  std::set<Kind> kinds = first->cluster.kindsRead();
  for (const Registration& entry : plugin.subject.compiled().registrations) {
    if (entry.hasFunction && entry.event.scope != Scope::Wildcard) kinds.insert(entry.event.kind);
  }
  if (plugin.tasks.empty()) plugin.tasks.push_back({spec});
  Bounds bounds = options.bounds;
  bounds.nominees = capacityOf(nominatedPodCollection(), bounds, capacities).size;
  const auto changeOf = [](const ProofTask& task) { return task.spec.change.text(); };
  if (options.scope && !options.scope->kinds.empty())
    std::erase_if(kinds, [&](Kind kind) { return !options.scope->kinds.contains(kind); });
  for (const Kind kind : kinds) {
    for (const ChangeKind& change : changesOf(kind, bounds)) {
      spec.change = change;
      if (std::ranges::count(plugin.tasks, change.text(), changeOf) == 0)
        plugin.tasks.push_back({spec});
    }
  }
}

/// Calls `work` on each proof, in parallel. If `work` reaches a limit, that proof is marked as
/// unsettled.
template <class Work>
void forEachProof(std::vector<PluginProof>& proofs, unsigned threads, const Work& work) {
  search::forEachInParallel(proofs.size(), threads, [&](std::size_t i) {
    try {
      work(proofs[i]);
    } catch (const LimitReached& reached) {
      if (proofs[i].tasks.empty()) proofs[i].tasks.push_back({.spec = {}});
      proofs[i].tasks.front().unsettled["any change"] = limitReached(reached.stop, stage::proof);
    }
  });
}

/// Shares the results of a round among the tasks of one plugin, so that no task repeats what
/// another has shown.
void shareResults(std::vector<ProofTask>& tasks) {
  std::set<std::size_t> neededRegistrations;
  for (ProofTask& task : tasks) neededRegistrations.merge(task.neededRegistrations);
  const bool isRefuted = std::ranges::any_of(tasks, &ProofTask::isRefuted);
  for (ProofTask& task : tasks) {
    task.neededRegistrations = neededRegistrations;
    task.isRefuted = isRefuted;
  }
}

/// Calls `solve` on each task, in parallel. It skips the tasks that a limit has stopped, which may
/// have no valid spec.
template <class Solve>
void runRound(std::vector<PluginProof>& proofs, unsigned threads, const Solve& solve) {
  std::vector<std::pair<const PluginProof*, ProofTask*>> jobs;
  for (PluginProof& plugin : proofs) {
    for (ProofTask& task : plugin.tasks) {
      if (task.unsettled.empty()) jobs.emplace_back(&plugin, &task);
    }
  }
  search::forEachInParallel(jobs.size(), threads,
                            [&](std::size_t i) { solve(*jobs[i].first, *jobs[i].second); });
  for (PluginProof& plugin : proofs) shareResults(plugin.tasks);
}

std::string fileNameFor(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

/// Keeps the multiplicities of `capacities` and drops their sizes. The result is empty if no size
/// exceeds the bounds, because the full round then uses the same cluster.
Capacities multiplicitiesOnly(const Capacities& capacities, const Bounds& bounds) {
  Capacities smaller;
  bool isSmaller = false;
  for (const auto& [collection, capacity] : capacities) {
    isSmaller |= capacity.size > collection.sizeIn(bounds);
    if (capacity.hasReplicas) smaller[collection].hasReplicas = true;
  }
  return isSmaller ? smaller : Capacities();
}

QuerySink sinkFor(const std::string& prefix, const ProveOptions& options) {
  if (!options.onQuery) return nullptr;
  return [prefix, &options](const std::string& name, const std::string& query) {
    options.onQuery(fileNameFor(prefix + " " + name), query);
  };
}

/// Creates the tasks, and solves them in small clusters and then within the bounds.
void solveWithinBounds(std::vector<PluginProof>& proofs, const ProveOptions& options) {
  forEachProof(proofs, options.threads,
               [&](PluginProof& plugin) { addTasks(plugin, {}, options); });
  runRound(proofs, options.threads, [&](const PluginProof& plugin, ProofTask& task) {
    solveSmall(task, smallBounds(options.bounds), {}, plugin.subject, options.limits);
  });
  if (options.question == Question::NeedlessWakeup) return;
  const bool seeksGaps = options.question >= Question::SomeGaps;
  // A plugin with one finding often has more, and a small cluster is the cheapest place for them.
  runRound(proofs, options.threads, [&](const PluginProof& plugin, ProofTask& task) {
    if (seeksGaps || (task.isRefuted && !options.failFast))
      solveSmall(task, smallBounds(options.bounds, true), {}, plugin.subject, options.limits);
  });
  if (options.question == Question::SomeGaps) return;
  runRound(proofs, options.threads, [&](const PluginProof& plugin, ProofTask& task) {
    if (task.stopsEarly(plugin.subject) && options.failFast) {
      task.unsettled[task.spec.change.text()] = {Limitation::Kind::FailFast};
      return;
    }
    solveFull(task, {}, plugin.subject, options.limits, sinkFor(plugin.name, options));
  });
}

/// Solves the tasks again at the small-model bound, for each plugin of the user's that is not
/// refuted or is to be proved exhaustively.
void solveWithRaisedBounds(std::vector<PluginProof>& proofs, const ProveOptions& options) {
  forEachProof(proofs, options.threads, [&](PluginProof& plugin) {
    if (!plugin.isNewPlugin || plugin.tasks.front().stopsEarly(plugin.subject)) return;
    // A symbolic cluster lacks the other pending pods, so the outcome for a plugin that reads them
    // is unknown at any size.
    if (plugin.subject.compiled().module.readsPendingPods()) return;
    plugin.required = smallModelBound(plugin.subject.compiled(), plugin.subject.hasFixedArguments,
                                      options.limits);
    const Capacities capacities = raisedCapacities(plugin, options.bounds);
    if (!capacities.empty()) addTasks(plugin, capacities, options);
  });
  // Most violations behind a threshold need only multiplicities, and no additional items.
  runRound(proofs, options.threads, [&](const PluginProof& plugin, ProofTask& task) {
    const Capacities capacities =
        multiplicitiesOnly(raisedCapacities(plugin, options.bounds), options.bounds);
    if (capacities.empty() || task.stopsEarly(plugin.subject)) return;
    solveSmall(task, options.bounds, capacities, plugin.subject, options.limits);
  });
  runRound(proofs, options.threads, [&](const PluginProof& plugin, ProofTask& task) {
    const Capacities capacities = raisedCapacities(plugin, options.bounds);
    if (capacities.empty() || task.stopsEarly(plugin.subject)) return;
    solveFull(task, capacities, plugin.subject, options.limits,
              sinkFor(plugin.name + " raised", options));
  });
}

}  // namespace
}  // namespace schedcheck::prover

namespace schedcheck {

ProveReport prove(const ProveOptions& options) {
  const auto started = search::Limits::Clock::now();
  for (const PropertyInfo& row : properties()) {
    if ((options.properties & ~provableProperties & only(row.property)) != 0)
      throw InputError(row.name + " is not about one plugin and one change; use check");
  }
  std::deque<SchedulerSetup> setups;
  std::vector<prover::PluginProof> proofs = prover::proofsFor(options, setups);
  prover::solveWithinBounds(proofs, options);
  if (options.question != Question::SomeGaps && options.question != Question::NeedlessWakeup)
    prover::solveWithRaisedBounds(proofs, options);

  ProveReport report;
  report.release = options.release.name();
  report.bounds = options.bounds;
  report.obligations = options.properties;
  report.isComplete = true;
  if (const auto left = prover::inTreeNames(options.release, true);
      options.names.empty() && options.plugins.empty() && !left.empty())
    report.limit({{Limitation::Kind::LeftToCheck, "", left}});
  std::vector<Finding> findings;
  for (const prover::PluginProof& plugin : proofs) {
    const ProofResult& proof = report.proofs.emplace_back(conclude(plugin, options.bounds));
    for (Limitation limitation : proof.limitations) {
      limitation.scope = plugin.name;
      report.limit({limitation});
    }
    addFindings(plugin, findings);
    if (const auto& invariants = plugin.subject.compiled().invariants; !invariants.empty()) {
      const auto nameOf = [](const InvariantRule& one) { return one.name.text(); };
      report.limit({{Limitation::Kind::InvariantsLeftToCheck, plugin.name,
                     mapToVector(invariants, nameOf)}});
    }
    for (const prover::ProofTask& task : plugin.tasks) {
      report.queries += task.queries;
      report.isComplete &= task.unsettled.empty();
    }
  }
  if (!report.isBlocked() &&
      std::ranges::all_of(findings,
                          [](const Finding& one) { return one.downgradeReason.has_value(); }) &&
      std::ranges::all_of(report.proofs,
                          [](const ProofResult& proof) { return proof.met.empty(); })) {
    report.limit({{Limitation::Kind::VacuousProof}});
  }
  search::forEachInParallel(findings.size(), options.threads, [&](std::size_t i) {
    findings[i].defects = responsibleDefects(options.release, findings[i]);
  });
  report.conclude(std::move(findings));
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
