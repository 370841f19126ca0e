#include "reference/framework/dry_run_preemption.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/api/host_ports.hpp"

namespace schedcheck {
namespace {

/// The number of orders of seven equally important pods. No more are tried on one node.
constexpr std::size_t mostOrders = 5040;
/// In a snapshot of more objects than this, each Filter takes milliseconds. There we try only one
/// order of tied pods and, where any candidate may win, only the first few candidates.
constexpr std::size_t largeSnapshot = 500;
constexpr std::size_t firstCandidates = 4;

/// Upstream treats a missing start time as the present moment. The word sorts after any timestamp.
std::string startOf(const Object& pod) {
  return pod.status().has("startTime") ? pod.status()["startTime"].text() : "now";
}

/// The criteria of pickOneNodeForPreemption, in its order. The candidate that is less wins.
struct Cost {
  std::size_t numPdbViolations = 0;
  std::int64_t topPriority = 0;
  std::int64_t prioritySum = 0;
  std::size_t victims = 0;
  std::string earliestStart;

  bool operator<(const Cost& other) const {
    return std::tie(numPdbViolations, topPriority, prioritySum, victims, other.earliestStart) <
           std::tie(other.numPdbViolations, other.topPriority, other.prioritySum, other.victims,
                    earliestStart);
  }
};

struct Option {
  Candidate candidate;
  Cost cost;
};

class DryRunner {
 public:
  DryRunner(const Profile& profile, const Release& release, const RevisionStore& revisions,
            const Attempt& attempt)
      : profile_(profile),
        release_(release),
        revisions_(revisions),
        attempt_(attempt),
        filter_(profile, release, revisions, attempt.key, result_.calls) {}

  DryRun run() {
    std::vector<Option> options;
    std::optional<Cost> worstWinner;
    std::size_t candidates = 0;
    std::vector<const Value*> nodes;
    std::set<std::uint32_t> resolvable;
    for (const Symbol node : attempt_.resolvable) resolvable.insert(node.number());
    for (const Value& node : filter_.cluster().all(Kind::Node).items()) {
      if (resolvable.contains(nameOf(node).number())) nodes.push_back(&node);
    }
    const bool isCutShort = isLarge() && sampleCandidates(nodes);
    for (const Value* node : nodes) {
      const std::vector<Option> here = selectVictimsOnNode(*node);
      if (here.empty()) continue;
      ++candidates;
      // A candidate can win unless some node is better than it however that node's ties fall.
      const Cost& worst = std::ranges::max_element(here, std::less{}, &Option::cost)->cost;
      if (!worstWinner || worst < *worstWinner) worstWinner = worst;
      options.insert(options.end(), here.begin(), here.end());
    }
    const bool sampled = isCutShort || candidates > calculateNumCandidates();
    for (const Option& option : options) {
      if (!sampled) result_.compared.push_back(option.candidate);
      const bool repeated =
          std::ranges::count(result_.choices, option.candidate.victims, &Candidate::victims) > 0;
      if (!repeated && (sampled || !(worstWinner < option.cost)))
        result_.choices.push_back(option.candidate);
    }
    result_.failed = result_.failed && result_.choices.empty();
    return std::move(result_);
  }

 private:
  bool isLarge() const { return revisions_.contents(attempt_.key.snapshot).size() > largeSnapshot; }

  /// If there are more candidates than this, upstream compares only those that it happens to meet
  /// first.
  std::size_t calculateNumCandidates() const {
    return std::max(profile_.minCandidates,
                    attempt_.resolvable.size() * profile_.minCandidatePercent / 100);
  }

  /// For a large snapshot: if more nodes are candidates than upstream compares, keeps only the
  /// first few and returns true.
  bool sampleCandidates(std::vector<const Value*>& nodes) {
    std::vector<const Value*> candidates;
    for (const Value* node : nodes) {
      if (nodes.size() > calculateNumCandidates() && !potentialVictims(*node).empty())
        candidates.push_back(node);
      if (candidates.size() <= calculateNumCandidates()) continue;
      candidates.resize(std::min(candidates.size(), firstCandidates));
      nodes = std::move(candidates);
      result_.partial = true;
      return true;
    }
    if (nodes.size() > calculateNumCandidates()) nodes = std::move(candidates);
    return false;
  }

  /// Upstream's MoreImportantPod (MoreImportantVictim in 1.37): the pod with the higher priority,
  /// or else the earlier start, sorts first.
  auto importance(RevisionId pod) const {
    return std::pair(-revisions_[pod].priority, startOf(revisions_[pod]));
  }

  void sortByImportance(std::vector<RevisionId>& pods) const {
    std::ranges::sort(pods, {}, [&](RevisionId pod) {
      return std::pair(importance(pod), revisions_.objectIdOf(pod));
    });
  }

  /// Removing a pod frees its host ports even if another pod has them too (N44). A pod of lower
  /// priority that is spared has been removed and added again, so it has all of its own.
  ObjectSetId withHostPortsAfterRemoving(Symbol node, const std::vector<RevisionId>& gone) const {
    const Revision& preemptor = revisions_[attempt_.key.pod];
    ObjectSetId snapshot = attempt_.key.snapshot;
    if (release_.proposedFix(N44_CountHostPorts) || !hasHostPorts(preemptor)) return snapshot;
    for (const RevisionId id : revisions_.contents(attempt_.key.snapshot)) {
      if (revisions_[id].node != node || std::ranges::count(gone, id) > 0) continue;
      Object pod = withTakenHostPorts(revisions_[id]).value_or(revisions_[id]);
      if (pod.priority >= preemptor.priority) {
        pod = revisions_[id];
        for (const RevisionId victim : gone)
          pod = withFreedHostPorts(revisions_[victim], pod).value_or(pod);
      }
      if (pod.manifest != revisions_[id].manifest)
        snapshot = revisions_.with(snapshot, revisions_.revise(id, pod));
    }
    return snapshot;
  }

  /// Runs the Filters on the node without these pods. The results for one node are memoized.
  const Call& filterWithout(const Value& node, std::vector<RevisionId> gone) {
    std::ranges::sort(gone);
    const auto [at, fresh] = tried_.try_emplace(gone);
    if (fresh) {
      std::vector<const Object*> removed;
      removed.reserve(gone.size());
      for (const RevisionId pod : gone) removed.push_back(&revisions_[pod]);
      AttemptKey key = attempt_.key;
      key.snapshot = withHostPortsAfterRemoving(nameOf(node), gone);
      std::optional<NodeFilter> altered;
      if (key.snapshot != attempt_.key.snapshot)
        altered.emplace(profile_, release_, revisions_, key, result_.calls);
      at->second = (altered ? *altered : filter_)
                       .runFilterPluginsWithNominatedPods(node, attempt_.skipped, removed);
    }
    return at->second;
  }

  /// Advances to the next order of the pods that differs only among equally important ones. Returns
  /// false after the last.
  bool nextOrder(std::vector<RevisionId>& pods) const {
    for (auto first = pods.begin(); first != pods.end();) {
      const auto last = std::find_if(
          first, pods.end(), [&](RevisionId pod) { return importance(pod) != importance(*first); });
      if (std::ranges::next_permutation(first, last, {}, [&](RevisionId pod) {
            return revisions_.objectIdOf(pod);
          }).found) {
        return true;
      }
      first = last;
    }
    return false;
  }

  /// Returns the node's pods of lower priority if the pod fits without them all, and nothing
  /// otherwise.
  std::vector<RevisionId> potentialVictims(const Value& node) {
    std::vector<RevisionId> lower = revisions_.podsBelow(attempt_.key.snapshot, nameOf(node),
                                                         revisions_[attempt_.key.pod].priority);
    if (lower.empty()) return {};
    tried_.clear();
    if (const Call& last = filterWithout(node, lower); last.code != Code::Success) {
      result_.rejectors |= only(last.plugin);
      result_.failed = result_.failed || !isRejection(last.code);
      return {};
    }
    return lower;
  }

  /// Returns each set of victims that some order of equally important pods leads to.
  std::vector<Option> selectVictimsOnNode(const Value& node) {
    std::vector<RevisionId> lower = potentialVictims(node);
    if (lower.empty()) return {};
    sortByImportance(lower);
    std::vector<Option> options;
    std::set<std::pair<std::vector<RevisionId>, std::size_t>> seen;
    for (std::size_t orders = 1;; ++orders) {
      Option option = reprieve(node, lower);
      if (option.candidate.victims.empty()) {
        result_.failed = true;  // Upstream treats a candidate without victims as an error.
      } else if (seen.emplace(option.candidate.victims, option.cost.numPdbViolations).second) {
        options.push_back(std::move(option));
      }
      if (!nextOrder(lower)) return options;
      if (orders == mostOrders || isLarge()) break;
    }
    result_.partial = true;
    return options;
  }

  /// Returns the pods whose eviction, in this order, would violate a PodDisruptionBudget.
  std::set<RevisionId> podsWithPdbViolation(const std::vector<RevisionId>& pods) const {
    std::set<RevisionId> result;
    for (const Value& budget : filter_.cluster().all(Kind::PodDisruptionBudget).items()) {
      const Value& selector = budget["spec"]["selector"];
      std::int64_t allowed = budget["status"]["disruptionsAllowed"].number().whole();
      for (const RevisionId id : pods) {
        const Revision& pod = revisions_[id];
        const bool covered = budget["metadata"]["namespace"].symbol() == pod.name.ns &&
                             ((pod.labels().size() > 0 && selector.size() > 0) ||
                              release_.proposedFix(B72_EmptyBudgetSelectsAll)) &&
                             selects(selector, pod.labels()) &&
                             !budget["status"]["disruptedPods"].has(pod.name.name);
        if (covered && --allowed < 0) result.insert(id);
      }
    }
    return result;
  }

  /// Puts the pods back on the node one by one, starting with those that would violate a budget. A
  /// pod that makes the preemptor no longer fit is a victim.
  Option reprieve(const Value& node, std::vector<RevisionId> order) {
    const std::set<RevisionId> violating = podsWithPdbViolation(order);
    std::ranges::stable_partition(order, [&](RevisionId pod) { return violating.contains(pod); });
    Option option{{nameOf(node), order}, {}};
    std::vector<RevisionId>& victims = option.candidate.victims;
    for (const RevisionId pod : order) {
      std::erase(victims, pod);
      if (filterWithout(node, victims).code == Code::Success) continue;
      victims.push_back(pod);
      option.cost.numPdbViolations += violating.count(pod);
      option.cost.prioritySum += revisions_[pod].priority + (std::int64_t{1} << 31U);
    }
    if (victims.empty()) return option;
    const RevisionId first = victims[0];
    sortByImportance(victims);
    option.candidate.numPdbViolations = option.cost.numPdbViolations;
    option.cost.victims = victims.size();
    option.cost.topPriority =
        revisions_[release_.oldBug(B51_FirstVictimRanksNode) ? first : victims[0]].priority;
    option.cost.earliestStart = startOf(revisions_[victims[0]]);
    return option;
  }

  const Profile& profile_;
  const Release& release_;
  const RevisionStore& revisions_;
  const Attempt& attempt_;
  DryRun result_;
  NodeFilter filter_;
  std::map<std::vector<RevisionId>, Call> tried_;
};

}  // namespace

DryRun dryRunPreemption(const Profile& profile, const Release& release,
                        const RevisionStore& revisions, const Attempt& attempt) {
  return DryRunner(profile, release, revisions, attempt).run();
}

}  // namespace schedcheck
