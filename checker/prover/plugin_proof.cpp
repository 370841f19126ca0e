#include "checker/prover/plugin_proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace schedcheck::prover {
namespace {

/// The largest size to which the bound of one collection is raised.
constexpr int maxRaisedBound = 2 * largestBound;

/// In a rule that has a node, that is the first variable.
bool readsNode(const Expr& expr) {
  return (expr.op == Op::Local && expr.index == 0) || std::ranges::any_of(expr.operands, readsNode);
}

/// Such a rejection also ends when the scheduler would choose another node, for whatever reason.
bool admitsByNode(const CompiledPlugin& program) {
  return std::ranges::any_of(program.rules, [](const auto& entry) {
    return (entry.first == ExtensionPoint::Reserve || entry.first == ExtensionPoint::Permit) &&
           std::ranges::any_of(flattened(entry.second),
                               [](const Rule* rule) { return readsNode(rule->condition); });
  });
}

/// The traits of the plugin that a proof about one change, with no pod in flight, does not cover.
std::vector<std::string> traitsNeedingCheck(const PluginProof& plugin) {
  const CompiledPlugin& program = plugin.subject.compiled();
  std::vector<std::string> reasons;
  const auto lags = [](Kind cache) { return info(cache).cacheSource <= CacheSource::Listener; };
  if (std::ranges::any_of(std::views::keys(program.pluginCaches), lags))
    reasons.emplace_back(trait::pluginCache);
  if (!program.effects.empty()) reasons.emplace_back(trait::effects);
  const auto waits = [](const Rule* rule) { return rule->status.code == Code::Wait; };
  if (program.rules.contains(ExtensionPoint::Permit) &&
      std::ranges::any_of(flattened(program.rules.at(ExtensionPoint::Permit)), waits))
    reasons.emplace_back(trait::waits);
  if (admitsByNode(program)) reasons.emplace_back(trait::admitsByNode);
  if (program.activate) reasons.emplace_back(trait::activates);
  if (program.module.readsPendingPods()) reasons.emplace_back(trait::readsPendingPods);
  if (std::ranges::any_of(plugin.tasks, &ProofTask::recoversSilently))
    reasons.emplace_back(trait::recoversSilently);
  return reasons;
}

/// Reports the rules that never apply within the bounds, and the thresholds that no count reaches.
Limitations unreachedWithinBounds(const PluginProof& plugin) {
  Limitations reasons;
  std::set<Symbol> rules;
  for (const auto& [point, itsRules] : plugin.subject.compiled().rules) {
    if (decidesFeasibility(point) && plugin.subject.profile->runs(plugin.subject.id, point)) {
      for (const Rule* rule : flattened(itsRules)) {
        if (isRejection(rule->status.code)) rules.insert(rule->status.rule);
      }
    }
  }
  for (const Symbol rule : rules) {
    // In-tree plugins are exempt. Some of their rules are for a field that the release lacks, or
    // for a pod that is never in the queue.
    if (plugin.subject.isUserPlugin && !plugin.tasks.front().reachableRules.contains(rule))
      reasons.push_back({Limitation::Kind::RuleNeverApplies, "", {quote(rule.text())}});
  }
  Thresholds thresholds;
  for (const ProofTask& task : plugin.tasks) {
    for (const auto& [threshold, reached] : task.thresholds) thresholds[threshold] |= reached;
  }
  std::set<Number> unreached;
  for (const auto& [threshold, reached] : thresholds) {
    if (!reached) unreached.insert(threshold.second);
  }
  for (const Number number : unreached)
    reasons.push_back({Limitation::Kind::ThresholdUnreached, "", {formatQuantity(number)}});
  return reasons;
}

/// The reasons why the bounds cannot be raised to the small-model bound, if there are any.
Limitations obstaclesToRaising(const PluginProof& plugin, const Bounds& bounds) {
  Limitations reasons;
  std::map<std::string, std::vector<std::string>> tooSmall;
  for (const auto& [collection, capacity] : plugin.required) {
    // With a bound of 1, `all` and `exists` are the same, so that bound is reported as too small.
    // The exception is `--nominees 1`, which is the default and is raised.
    const int stated = collection.sizeIn(bounds);
    if (stated < (collection == nominatedPodCollection() ? 1 : 2))
      tooSmall[fmt::format("--{} {}", collection.bound, stated)].push_back(collection.name);
  }
  const auto largest = std::ranges::max_element(
      plugin.required, {}, [](const auto& entry) { return entry.second.size; });
  if (largest != plugin.required.end() && largest->second.size > maxRaisedBound) {
    reasons.push_back({Limitation::Kind::TooManyItems,
                       largest->first.name,
                       {std::to_string(largest->second.size)}});
  }
  for (const auto& [flag, names] : tooSmall)
    reasons.push_back({Limitation::Kind::BoundTooSmall, flag, names});
  return reasons;
}

ProofResult::Arguments argumentsOf(const PluginProof& plugin) {
  using enum ProofResult::Arguments;
  if (plugin.subject.compiled().argumentType->fields.empty()) return None;
  return plugin.subject.hasFixedArguments ? Fixed : Any;
}

void addUnmodelled(const PluginProof& plugin, Limitations& limitations) {
  using enum Limitation::Kind;
  if (const auto traits = traitsNeedingCheck(plugin); !traits.empty())
    limitations.push_back({NeedsCheck, "", traits});
  if (std::ranges::any_of(plugin.tasks, &ProofTask::dependsOnOrder))
    limitations.push_back({OrderDependent});
  const std::string& name = plugin.subject.compiled().name;
  if (std::ranges::count(plugin.subject.profile->unmodelled, name + " without its PreFilter") > 0)
    limitations.push_back({MissingPreFilter, name});
}

}  // namespace

Capacities raisedCapacities(const PluginProof& plugin, const Bounds& bounds) {
  Capacities capacities =
      obstaclesToRaising(plugin, bounds).empty() ? plugin.required : Capacities();
  std::erase_if(capacities, [&](const auto& entry) {
    return !entry.second.hasReplicas && entry.second.size <= entry.first.sizeIn(bounds);
  });
  return capacities;
}

void addFindings(const PluginProof& plugin, std::vector<Finding>& all) {
  const auto rank = [](const Finding& it) {
    return std::tuple(!it.downgradeReason, it.violationId.property != Property::NoLostPreemption,
                      it.confirmable, it.hidden.empty());
  };
  std::map<ViolationId, const Finding*> best;
  for (const ProofTask& task : plugin.tasks) {
    for (const Finding& finding : task.findings) {
      ViolationId id = finding.violationId;
      if (id.property == Property::NoLostPreemption) id.property = Property::NoLostWakeup;
      const Finding*& known = best[id];
      if (known == nullptr || rank(finding) > rank(*known)) known = &finding;
    }
  }
  for (const Finding* finding : std::views::values(best)) all.push_back(*finding);
}

ProofResult conclude(const PluginProof& plugin, const Bounds& bounds) {
  const CompiledPlugin& program = plugin.subject.compiled();
  ProofResult proof{plugin.name, {}, {}, {}, {}, {}, {}};
  proof.arguments = argumentsOf(plugin);
  const bool refuted = plugin.tasks.front().isRefuted;
  const bool stoppedEarly = plugin.tasks.front().stopsEarly(plugin.subject);
  const std::set<std::size_t>& neededRegistrations = plugin.tasks.front().neededRegistrations;
  std::map<Limitation, std::vector<std::string>> unsettled;
  for (const ProofTask& task : plugin.tasks) {
    for (const auto& [name, obligation] : task.obligations) {
      if (obligation.isMet) (obligation.arises ? proof.met : proof.vacuous).push_back(name);
    }
    std::ranges::copy(task.gaps, std::back_inserter(proof.gaps));
    if (!proof.needless) proof.needless = task.needless;
    std::ranges::copy(task.unreproduced, std::back_inserter(proof.limitations));
    for (const auto& [name, cause] : task.unsettled) unsettled[cause].push_back(name);
  }
  for (const auto& [cause, names] : unsettled) {
    Limitation& limitation = proof.limitations.emplace_back(cause);
    if (names.size() != plugin.tasks.size()) limitation.details = names;
  }
  addUnmodelled(plugin, proof.limitations);
  if (!stoppedEarly)
    std::ranges::copy(obstaclesToRaising(plugin, bounds), std::back_inserter(proof.limitations));
  const auto arises = [](const ProofTask& task) {
    return std::ranges::any_of(std::views::values(task.obligations),
                               &ProofTask::Obligation::arises);
  };
  const bool isAboutWakeups = (plugin.subject.properties & only(Property::NoLostWakeup)) != 0;
  if (isAboutWakeups && plugin.subject.isUserPlugin && !refuted && proof.limitations.empty() &&
      std::ranges::none_of(plugin.tasks | std::views::drop(1), arises)) {
    proof.limitations.push_back({Limitation::Kind::NothingResolves});
  }
  if (!stoppedEarly && unsettled.empty())
    std::ranges::copy(unreachedWithinBounds(plugin), std::back_inserter(proof.limitations));
  for (std::size_t i = 0; i < program.registrations.size() && proof.limitations.empty() && !refuted;
       ++i) {
    if (isAboutWakeups && !plugin.subject.scope && !neededRegistrations.contains(i) &&
        program.registrations[i].place.source)
      proof.neverHelps.push_back(program.registrations[i]);
  }
  proof.outcome =
      proof.limitations.empty() ? ProofResult::Outcome::Proved : ProofResult::Outcome::Unknown;
  if (refuted) proof.outcome = ProofResult::Outcome::Refuted;
  return proof;
}

}  // namespace schedcheck::prover
