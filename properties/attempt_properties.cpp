// The properties that concern a single scheduling attempt: the order of its plugin calls, its
// result, and its preemption. Each is checked by comparing the step log with the oracle.
#include <algorithm>
#include <cassert>
#include <ranges>
#include <set>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

using enum Property;

class AttemptCheck {
 public:
  AttemptCheck(const Framework& framework, const Oracle& oracle, const StepLog& stepLog)
      : revisions_(framework.revisions()),
        oracle_(oracle),
        stepLog_(stepLog),
        key_(stepLog.attempt->key),
        profile_(framework.profileOf(key_.pod)),
        calls_(stepLog.attempt->calls) {}

  Observations run() {
    checkCallOrder();
    checkVerdict();
    checkAsDocumented();
    checkUnresolvable();
    if (!stepLog_.assumedOn.empty()) checkChosenNode(stepLog_.assumedOn);
    if (stepLog_.dryRun != nullptr) checkDryRunNodes();
    checkNomination();
    if (stepLog_.preempted != nullptr) {
      checkVictims(*stepLog_.preempted);
      checkRank(*stepLog_.preempted);
      checkBudgets(*stepLog_.preempted);
    }
    return seen_;
  }

 private:
  void violate(Property property, const char* clause, const char* message, PluginId plugin,
               Symbol node = {}) {
    seen_.violate({property, clause, message, key_.pod,
                   plugin == noPlugin ? Symbol() : Symbol(profile_.nameOf(plugin)), node});
  }

  PluginSet skipped() const {
    return pluginsWhere(calls_, [](const Call& call) {
      return call.point == ExtensionPoint::PreFilter && call.code == Code::Skip;
    });
  }

  void checkCallOrder() {
    const PluginSet prepared = pluginsWhere(
        calls_, [](const Call& call) { return call.point == ExtensionPoint::PreFilter; });
    const PluginSet off = skipped();
    if (off != 0) seen_.exercise(SkipBypassesFilter);
    std::vector<Call> all = calls_;
    if (stepLog_.dryRun != nullptr)
      std::ranges::copy(stepLog_.dryRun->calls, std::back_inserter(all));
    PluginSet reported = 0;
    for (const Call& call : all) {
      if (call.point == ExtensionPoint::PreFilter ||
          !profile_.runs(call.plugin, ExtensionPoint::PreFilter) ||
          (reported & only(call.plugin)) != 0) {
        continue;
      }
      reported |= only(call.plugin);
      seen_.exercise(PreFilterBeforeFilter);
      if ((off & only(call.plugin)) != 0) {
        violate(SkipBypassesFilter, "called",
                "{plugin} answered Skip for {pod}, but is called again.", call.plugin);
      } else if ((prepared & only(call.plugin)) == 0) {
        violate(PreFilterBeforeFilter, "unprepared",
                "{plugin} is asked about {pod} without having run its PreFilter.", call.plugin);
      }
    }
  }

  void checkVerdict() {
    seen_.exercise(VerdictSound);
    const bool pluginFailed = std::ranges::any_of(calls_, [](const Call& call) {
      return call.code == Code::Error ||
             (call.point == ExtensionPoint::PreFilter && call.code == Code::Pending);
    });
    if (pluginFailed || !stepLog_.assumedOn.empty() || stepLog_.callFailed) return;
    if (stepLog_.attempt->outcome == Attempt::Outcome::Error) {
      violate(VerdictSound, "error",
              "The attempt for {pod} ends in an error, though no call failed.", noPlugin);
    } else if (const Fit& fit = oracle_.fit(key_); !fit.feasible.empty()) {
      auto rejecting = std::ranges::find_if(calls_, [&](const Call& call) {
        return call.node == fit.feasible.front() && isRejection(call.code);
      });
      if (rejecting == calls_.end()) rejecting = std::ranges::find(calls_, true, &Call::narrows);
      violate(VerdictSound, "not-placed",
              "{pod} passes every Filter on {node}, but is not scheduled.",
              rejecting == calls_.end() ? noPlugin : rejecting->plugin, fit.feasible.front());
    }
  }

  /// Compares each in-tree Filter with its form that follows the API's documentation. A difference
  /// counts if the pod is assumed on that node, or if it alone keeps the pod unschedulable.
  void checkAsDocumented() {
    if (profile_.asDocumented.empty()) return;
    const Snapshot cluster = revisions_.cluster(key_.snapshot, key_.listers);
    const bool hasFailed = stepLog_.attempt->outcome == Attempt::Outcome::Unschedulable;
    for (const auto& [id, plugin] : profile_.asDocumented) {
      if (!profile_.runs(id, ExtensionPoint::Filter)) continue;
      const auto documented = plugin->beginCycle(revisions_[key_.pod], cluster);
      const bool skips = documented->preFilter().status.code == Code::Skip;
      if (skips && (skipped() & only(id)) != 0) continue;
      std::set<std::uint32_t> rejected;
      for (const Call& call : calls_) {
        if (hasFailed && call.plugin == id && isRejection(call.code))
          rejected.insert(call.node.number());
      }
      for (const Value& node : cluster.all(Kind::Node).items()) {
        const Symbol name = nameOf(node);
        const auto accepts = [&] {
          return skips || documented->run(ExtensionPoint::Filter, node).ok();
        };
        if (name == stepLog_.assumedOn && !accepts()) {
          return violate(VerdictSound, "wrongly-accepted",
                         "{plugin} accepts {node} for {pod}, against what the API documents.", id,
                         name);
        }
        if (rejected.contains(name.number()) && accepts() &&
            !oracle_.passesFilter(key_, name, id) &&
            oracle_.evaluate(key_, name, {}, ~only(id)).ok()) {
          return violate(VerdictSound, "wrongly-rejected",
                         "{plugin} rejects {node} for {pod}, against what the API documents.", id,
                         name);
        }
      }
    }
  }

  /// Preemption skips a node that a plugin calls unresolvable, so that answer is wrong if some
  /// eviction would resolve the rejection.
  void checkUnresolvable() {
    if (stepLog_.attempt->outcome != Attempt::Outcome::Unschedulable) return;
    for (const NodeResult& nodeResult : oracle_.fit(key_).nodes) {
      if (nodeResult.code != Code::Unresolvable ||
          oracle_.lowerPriorityPods(key_, nodeResult.node).empty())
        continue;
      seen_.exercise(UnresolvableSound);
      if (!oracle_.evictionsResolve(key_, nodeResult)) continue;
      return violate(UnresolvableSound, "curable",
                     "{plugin} calls {node} unresolvable for {pod}, but would accept it after "
                     "evictions.",
                     nodeResult.plugin, nodeResult.node);
    }
  }

  void checkChosenNode(Symbol node) {
    const PluginSet accepted = pluginsWhere(calls_, [&](const Call& call) {
      return call.point == ExtensionPoint::Filter && call.node == node &&
             call.code == Code::Success;
    });
    for (const PluginId id : profile_.at(ExtensionPoint::Filter)) {
      if (((accepted | skipped()) & only(id)) == 0) {
        violate(SkipBypassesFilter, "unfiltered",
                "{pod} is assumed on {node}, where the Filter of {plugin} has not run.", id, node);
      } else if ((accepted & only(id)) == 0) {
        seen_.exercise(SkipSound);
        if (oracle_.passesFilter(key_, node, id)) continue;
        violate(SkipSound, "filter-rejects",
                "{plugin} answers Skip for {pod}, which is assumed on {node}, though its Filter "
                "would not pass there.",
                id, node);
      }
    }
    seen_.exercise(RoomAccounted);
    const auto& results = oracle_.fit(key_).nodes;
    const auto nodeResult = std::ranges::find(results, node, &NodeResult::node);
    assert(nodeResult != results.end());
    if (!nodeResult->ok()) {
      violate(RoomAccounted, "does-not-fit",
              "{pod} is assumed on {node}, which {plugin} rejects once nominated pods are counted.",
              nodeResult->plugin, node);
    }
  }

  /// Preemption may try a node only if the attempt's own calls rejected it in a way that evictions
  /// might resolve, that is with Unschedulable and never with UnschedulableAndUnresolvable.
  void checkDryRunNodes() {
    // A call of PreFilter counts for every node, and is filed under the empty name.
    std::set<std::uint32_t> rejected;
    std::set<std::uint32_t> unresolvable;
    std::set<std::uint32_t> tried;
    for (const Call& call : calls_) {
      const std::uint32_t node = call.point == ExtensionPoint::PreFilter ? 0 : call.node.number();
      if (call.code == Code::Unschedulable) rejected.insert(node);
      if (call.code == Code::Unresolvable) unresolvable.insert(node);
    }
    for (const Call& call : stepLog_.dryRun->calls) tried.insert(call.node.number());
    for (const NodeResult& nodeResult : oracle_.fit(key_).nodes) {
      const std::uint32_t node = nodeResult.node.number();
      if ((rejected.contains(0) || rejected.contains(node)) && !unresolvable.contains(0) &&
          !unresolvable.contains(node))
        continue;
      seen_.exercise(NoPreemptionWhenUnresolvable);
      if (tried.contains(node)) {
        return violate(NoPreemptionWhenUnresolvable, "dry-run",
                       "Preemption for {pod} tries {node}, where no eviction can help.",
                       nodeResult.plugin, nodeResult.node);
      }
    }
  }

  /// The oracle's version of upstream's PodEligibleToPreemptOthers: a nominated pod does not
  /// preempt again while its victims are still terminating.
  bool isEligible(const Object& pod) const {
    if (pod.spec()["preemptionPolicy"].text() == "Never") return false;
    if (pod.nominatedNode.empty()) return true;
    const std::vector<RevisionId> lower = oracle_.lowerPriorityPods(key_, pod.nominatedNode);
    return oracle_.evaluate(key_, pod.nominatedNode).code == Code::Unresolvable ||
           std::ranges::none_of(lower,
                                [&](RevisionId other) { return revisions_[other].preempted; });
  }

  void checkNomination() {
    if (stepLog_.preemptor == RevisionId::None || !isEligible(revisions_[stepLog_.preemptor]))
      return;
    const std::vector<PreemptionOption>& options = oracle_.preemptionOptions(key_);
    if (options.empty()) return;
    seen_.exercise(PreemptionHappens);
    if (stepLog_.preempted == nullptr) {
      violate(PreemptionHappens, "not-nominated",
              "Evictions would make {pod} fit {node}, but it is not nominated.",
              oracle_.evaluate(key_, options.front().node).plugin, options.front().node);
    }
  }

  /// The victims must make the pod fit, and none of them may be needless.
  void checkVictims(const Candidate& candidate) {
    if (const NodeResult nodeResult = oracle_.evaluate(key_, candidate.node, candidate.victims);
        !nodeResult.ok()) {
      return violate(
          PreemptionHappens, "victims-do-not-suffice",
          "{pod} is nominated to {node}, which {plugin} will reject without the victims too.",
          nodeResult.plugin, candidate.node);
    }
    for (const RevisionId victim : candidate.victims) {
      std::vector<RevisionId> others = candidate.victims;
      std::erase(others, victim);
      if (oracle_.evaluate(key_, candidate.node, others).ok()) {
        return violate(PreemptionHappens, "needless-victim",
                       "{pod} takes a victim on {node} that could be spared.", noPlugin,
                       candidate.node);
      }
    }
  }

  /// No other node may be less harmful than the chosen one, by the number of violated
  /// PodDisruptionBudgets and then by the highest priority of a victim. A node can have several
  /// sets of victims if priorities tie, and it counts as better only if all of them are.
  void checkRank(const Candidate& chosen) {
    const auto harm = [&](const Candidate& one) {
      return std::pair(one.numPdbViolations,
                       std::ranges::max(one.victims | std::views::transform([&](RevisionId pod) {
                                          return revisions_[pod].priority;
                                        })));
    };
    const std::vector<Candidate>& all = stepLog_.dryRun->compared;
    for (const Candidate& rival : all) {
      const bool better = std::ranges::all_of(all, [&](const Candidate& one) {
        return one.node != rival.node || harm(one) < harm(chosen);
      });
      if (better) {
        return violate(PreemptionHappens, "wrong-node",
                       "{pod} skips {node}, where it would break fewer budgets or evict less "
                       "important pods.",
                       noPlugin, rival.node);
      }
    }
  }

  /// Whether a PodDisruptionBudget that allows no disruption selects the pod, or else any budget if
  /// `isExhausted` is false.
  bool isUnderBudget(const Object& pod, bool isExhausted) const {
    return std::ranges::any_of(revisions_.objects(key_.listers), [&](const Object* budget) {
      return budget->is(Kind::PodDisruptionBudget) && budget->name.ns == pod.name.ns &&
             selects(budget->spec()["selector"], pod.labels()) &&
             !budget->status()["disruptedPods"].has(pod.name.name) &&
             (!isExhausted || budget->status()["disruptionsAllowed"].number().whole() <= 0);
    });
  }

  /// checkRank() trusts the dry run's count of violated budgets. This checks a count of zero.
  void checkBudgets(const Candidate& chosen) {
    const auto touches = [&](const Candidate& candidate, bool isExhausted) {
      return std::ranges::any_of(candidate.victims, [&](RevisionId victim) {
        return isUnderBudget(revisions_[victim], isExhausted);
      });
    };
    if (chosen.numPdbViolations > 0 || !touches(chosen, true)) return;
    const std::vector<Candidate>& all = stepLog_.dryRun->compared;
    for (const Candidate& rival : all) {
      if (std::ranges::none_of(all, [&](const Candidate& one) {
            return one.node == rival.node && touches(one, false);
          })) {
        return violate(
            PreemptionHappens, "budget-ignored",
            "{pod} breaks a PodDisruptionBudget, although it would break none on {node}.", noPlugin,
            rival.node);
      }
    }
  }

  const RevisionStore& revisions_;
  const Oracle& oracle_;
  const StepLog& stepLog_;
  const AttemptKey& key_;
  const Profile& profile_;
  const std::vector<Call>& calls_;
  Observations seen_;
};

}  // namespace

const Observations& Monitor::checkAttempt(const StepLog& stepLog) const {
  const AttemptKey& key = stepLog.attempt->key;
  const auto choice = static_cast<std::uint32_t>(
      stepLog.preempted == nullptr ? 0 : stepLog.preempted - stepLog.dryRun->choices.data());
  return attempts_.get(
      {toIndex(key.pod), toIndex(key.snapshot), toIndex(key.listers), toIndex(key.nominatedPods),
       stepLog.assumedOn.number(), toIndex(stepLog.preemptor), choice},
      [&] { return AttemptCheck(scheduler_.framework(), oracle_, stepLog).run(); });
}

}  // namespace schedcheck
