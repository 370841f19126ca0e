// The properties that speak of the calls within one attempt.
#include <algorithm>
#include <ranges>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

using enum Property;

class AttemptCheck {
 public:
  AttemptCheck(const Framework& framework, const Oracle& oracle, const Journal& journal)
      : catalog_(framework.catalog()),
        oracle_(oracle),
        journal_(journal),
        key_(journal.attempt->key),
        profile_(framework.profileOf(key_.pod)),
        calls_(journal.attempt->calls) {}

  Observations run() {
    checkCallOrder();
    checkVerdict();
    checkUnresolvable();
    if (!journal_.assumedOn.empty()) checkChosenNode(journal_.assumedOn);
    if (journal_.dryRun != nullptr) checkDryRunNodes();
    checkNomination();
    if (journal_.preempted != nullptr) {
      checkVictims(*journal_.preempted);
      checkRank(*journal_.preempted);
    }
    return seen_;
  }

 private:
  void violate(Property property, const char* clause, const char* message, PluginId plugin,
               Symbol node = {}) {
    seen_.violate({property, clause, message, key_.pod,
                   plugin == noPlugin ? Symbol() : Symbol(profile_.nameOf(plugin)), node});
  }

  template <class Test>
  PluginSet pluginsWhere(const Test& test) const {
    PluginSet plugins = 0;
    for (const Call& call : calls_) plugins |= test(call) ? only(call.plugin) : 0;
    return plugins;
  }

  PluginSet skipped() const {
    return pluginsWhere(
        [](const Call& call) { return call.point == Point::PreFilter && call.code == Code::Skip; });
  }

  void checkCallOrder() {
    const PluginSet prepared =
        pluginsWhere([](const Call& call) { return call.point == Point::PreFilter; });
    const PluginSet off = skipped();
    if (off != 0) seen_.exercise(SkipBypassesFilter);
    std::vector<Call> all = calls_;
    if (journal_.dryRun != nullptr)
      std::ranges::copy(journal_.dryRun->calls, std::back_inserter(all));
    PluginSet reported = 0;
    for (const Call& call : all) {
      if (call.point == Point::PreFilter || !profile_.runs(call.plugin, Point::PreFilter) ||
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
             (call.point == Point::PreFilter && call.code == Code::Pending);
    });
    if (pluginFailed || !journal_.assumedOn.empty() || journal_.callFailed) return;
    if (journal_.attempt->outcome == Attempt::Outcome::Error) {
      violate(VerdictSound, "error",
              "The attempt for {pod} ends in an error, though no call failed.", noPlugin);
    } else if (const Fit& fit = oracle_.fit(key_); !fit.feasible.empty()) {
      auto culprit = std::ranges::find_if(calls_, [&](const Call& call) {
        return call.node == fit.feasible.front() && isRejection(call.code);
      });
      if (culprit == calls_.end()) culprit = std::ranges::find(calls_, true, &Call::narrows);
      violate(VerdictSound, "not-placed", "{pod} passes every Filter on {node}, but is not placed.",
              culprit == calls_.end() ? noPlugin : culprit->plugin, fit.feasible.front());
    }
  }

  /// A node that a plugin calls unresolvable is kept from preemption, so no eviction may cure it.
  void checkUnresolvable() {
    if (journal_.attempt->outcome != Attempt::Outcome::Unschedulable) return;
    for (const Verdict& verdict : oracle_.fit(key_).nodes) {
      if (verdict.code != Code::Unresolvable || oracle_.lowerPods(key_, verdict.node).empty())
        continue;
      seen_.exercise(UnresolvableSound);
      if (!oracle_.evictionsCure(key_, verdict)) continue;
      return violate(UnresolvableSound, "curable",
                     "{plugin} calls {node} unresolvable for {pod}, but would accept it after "
                     "evictions.",
                     verdict.plugin, verdict.node);
    }
  }

  void checkChosenNode(Symbol node) {
    const PluginSet accepted = pluginsWhere([&](const Call& call) {
      return call.point == Point::Filter && call.node == node && call.code == Code::Success;
    });
    for (const PluginId id : profile_.at(Point::Filter)) {
      if (((accepted | skipped()) & only(id)) == 0) {
        violate(SkipBypassesFilter, "unfiltered", "{pod} is assumed on {node} unseen by {plugin}.",
                id, node);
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
    const auto& verdicts = oracle_.fit(key_).nodes;
    if (const auto verdict = std::ranges::find(verdicts, node, &Verdict::node); !verdict->ok()) {
      violate(RoomAccounted, "does-not-fit",
              "{pod} is assumed on {node}, which {plugin} rejects once the nominees are counted.",
              verdict->plugin, node);
    }
  }

  /// By the calls alone: whether nothing but an eviction stood between the pod and the node.
  bool wasResolvable(Symbol node) const {
    bool rejected = false;
    for (const Call& call : calls_) {
      if (call.point != Point::PreFilter && call.node != node) continue;
      if (call.code == Code::Unresolvable) return false;
      rejected = rejected || call.code == Code::Unschedulable;
    }
    return rejected;
  }

  void checkDryRunNodes() {
    for (const Verdict& verdict : oracle_.fit(key_).nodes) {
      if (wasResolvable(verdict.node)) continue;
      seen_.exercise(NoPreemptionWhenUnresolvable);
      if (std::ranges::count(journal_.dryRun->calls, verdict.node, &Call::node) > 0) {
        return violate(NoPreemptionWhenUnresolvable, "dry-run",
                       "Preemption for {pod} tries {node}, where no eviction can help.",
                       verdict.plugin, verdict.node);
      }
    }
  }

  bool isEligible(const Object& pod) const {
    if (pod.spec()["preemptionPolicy"].text() == "Never") return false;
    if (pod.nominatedNode.empty()) return true;
    const std::vector<RevId> lower = oracle_.lowerPods(key_, pod.nominatedNode);
    return oracle_.judge(key_, pod.nominatedNode).code == Code::Unresolvable ||
           std::ranges::none_of(lower, [&](RevId other) { return catalog_[other].evicted; });
  }

  void checkNomination() {
    if (journal_.preemptor == RevId::None || !isEligible(catalog_[journal_.preemptor])) return;
    const std::vector<Cure>& cures = oracle_.cures(key_);
    if (cures.empty()) return;
    seen_.exercise(PreemptionHappens);
    if (journal_.preempted == nullptr) {
      violate(PreemptionHappens, "not-nominated",
              "Evictions would make {pod} fit {node}, but it is not nominated.",
              oracle_.judge(key_, cures.front().node).plugin, cures.front().node);
    }
  }

  void checkVictims(const Candidate& candidate) {
    if (const Verdict verdict = oracle_.judge(key_, candidate.node, candidate.victims);
        !verdict.ok()) {
      return violate(
          PreemptionHappens, "victims-do-not-suffice",
          "{pod} is nominated to {node}, which {plugin} will reject without the victims too.",
          verdict.plugin, candidate.node);
    }
    for (const RevId victim : candidate.victims) {
      std::vector<RevId> others = candidate.victims;
      std::erase(others, victim);
      if (oracle_.judge(key_, candidate.node, others).ok()) {
        return violate(PreemptionHappens, "needless-victim",
                       "{pod} takes a victim on {node} that could be spared.", noPlugin,
                       candidate.node);
      }
    }
  }

  void checkRank(const Candidate& chosen) {
    const auto harm = [&](const Candidate& one) {
      return std::pair(one.budgetsBroken,
                       std::ranges::max(one.victims | std::views::transform([&](RevId pod) {
                                          return catalog_[pod].priority;
                                        })));
    };
    const std::vector<Candidate>& all = journal_.dryRun->compared;
    for (const Candidate& rival : all) {
      const bool better = std::ranges::all_of(all, [&](const Candidate& one) {
        return one.node != rival.node || harm(one) < harm(chosen);
      });
      if (better) {
        return violate(PreemptionHappens, "wrong-node",
                       "{pod} passes over {node}, where it would break fewer budgets or evict less "
                       "important pods.",
                       noPlugin, rival.node);
      }
    }
  }

  const Catalog& catalog_;
  const Oracle& oracle_;
  const Journal& journal_;
  const AttemptKey& key_;
  const Profile& profile_;
  const std::vector<Call>& calls_;
  Observations seen_;
};

}  // namespace

const Observations& Monitor::checkAttempt(const Journal& journal) const {
  const AttemptKey& key = journal.attempt->key;
  const auto choice = static_cast<std::uint32_t>(
      journal.preempted == nullptr ? 0 : journal.preempted - journal.dryRun->choices.data());
  return attempts_.get(
      {number(key.pod), number(key.snapshot), number(key.listers), number(key.nominees),
       journal.assumedOn.number(), number(journal.preemptor), choice},
      [&] { return AttemptCheck(scheduler_.framework(), oracle_, journal).run(); });
}

}  // namespace schedcheck
