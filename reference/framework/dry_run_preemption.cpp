#include "reference/framework/dry_run_preemption.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace schedcheck {
namespace {

constexpr std::size_t mostOrders = 5040;
/// Each question about a snapshot of more objects takes milliseconds. In such a one only one order
/// of tied pods is tried and, where any candidate may win, only the first few.
constexpr std::size_t largeSnapshot = 500;
constexpr std::size_t firstCandidates = 4;

/// Upstream takes a missing start time for now, which is later than any other.
std::string startOf(const Object& pod) {
  return pod.status().has("startTime") ? pod.status()["startTime"].text() : "now";
}

/// What nodes are compared by. Less is better.
struct Cost {
  std::size_t budgetsBroken = 0;
  std::int64_t topPriority = 0;
  std::int64_t prioritySum = 0;
  std::size_t victims = 0;
  std::string earliestStart;

  bool operator<(const Cost& other) const {
    return std::tie(budgetsBroken, topPriority, prioritySum, victims, other.earliestStart) <
           std::tie(other.budgetsBroken, other.topPriority, other.prioritySum, other.victims,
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
    std::optional<Cost> ceiling;
    std::size_t candidates = 0;
    std::vector<const Value*> nodes;
    for (const Value& node : filter_.cluster().all(Kind::Node).items()) {
      if (std::ranges::count(attempt_.resolvable, nameOf(node)) > 0) nodes.push_back(&node);
    }
    const bool isCutShort = isLarge() && keepFirstIfPastQuota(nodes);
    for (const Value* node : nodes) {
      const std::vector<Option> here = optionsOn(*node);
      if (here.empty()) continue;
      ++candidates;
      // An option can win if no node is better however that node's ties fall.
      const Cost& worst = std::ranges::max_element(here, std::less{}, &Option::cost)->cost;
      if (!ceiling || worst < *ceiling) ceiling = worst;
      options.insert(options.end(), here.begin(), here.end());
    }
    const bool sampled = isCutShort || candidates > quota();
    for (const Option& option : options) {
      if (!sampled) result_.compared.push_back(option.candidate);
      const bool repeated =
          std::ranges::count(result_.choices, option.candidate.victims, &Candidate::victims) > 0;
      if (!repeated && (sampled || !(ceiling < option.cost)))
        result_.choices.push_back(option.candidate);
    }
    result_.failed = result_.failed && result_.choices.empty();
    return std::move(result_);
  }

 private:
  bool isLarge() const { return revisions_.contents(attempt_.key.snapshot).size() > largeSnapshot; }

  /// Past it upstream compares only the candidates that it happens to meet first.
  std::size_t quota() const {
    return std::max(profile_.minCandidates,
                    attempt_.resolvable.size() * profile_.minCandidatePercent / 100);
  }

  bool keepFirstIfPastQuota(std::vector<const Value*>& nodes) {
    std::vector<const Value*> candidates;
    for (const Value* node : nodes) {
      if (nodes.size() > quota() && !removable(*node).empty()) candidates.push_back(node);
      if (candidates.size() <= quota()) continue;
      candidates.resize(std::min(candidates.size(), firstCandidates));
      nodes = std::move(candidates);
      result_.partial = true;
      return true;
    }
    if (nodes.size() > quota()) nodes = std::move(candidates);
    return false;
  }

  auto importance(RevisionId pod) const {
    return std::pair(-revisions_[pod].priority, startOf(revisions_[pod]));
  }

  void sortByImportance(std::vector<RevisionId>& pods) const {
    std::ranges::sort(pods, {}, [&](RevisionId pod) {
      return std::pair(importance(pod), revisions_.objectIdOf(pod));
    });
  }

  const Call& without(const Value& node, std::vector<RevisionId> gone) {
    std::ranges::sort(gone);
    const auto [at, fresh] = tried_.try_emplace(gone);
    if (fresh) {
      std::vector<const Object*> removed;
      removed.reserve(gone.size());
      for (const RevisionId pod : gone) removed.push_back(&revisions_[pod]);
      at->second = filter_.run(node, attempt_.skipped, removed);
    }
    return at->second;
  }

  /// Steps through every order of the pods that differs only among equally important ones.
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

  /// The pods of lower priority, if the pod fits without them.
  std::vector<RevisionId> removable(const Value& node) {
    std::vector<RevisionId> lower;
    for (const RevisionId id : revisions_.contents(attempt_.key.snapshot)) {
      const Revision& other = revisions_[id];
      if (other.node == nameOf(node) && other.priority < revisions_[attempt_.key.pod].priority) {
        lower.push_back(id);
      }
    }
    if (lower.empty()) return {};
    tried_.clear();
    if (const Call& last = without(node, lower); last.code != Code::Success) {
      result_.rejectors |= only(last.plugin);
      result_.failed = result_.failed || !isRejection(last.code);
      return {};
    }
    return lower;
  }

  std::vector<Option> optionsOn(const Value& node) {
    std::vector<RevisionId> lower = removable(node);
    if (lower.empty()) return {};
    sortByImportance(lower);
    std::vector<Option> options;
    std::set<std::pair<std::vector<RevisionId>, std::size_t>> seen;
    for (std::size_t orders = 1;; ++orders) {
      Option option = reprieve(node, lower);
      if (option.candidate.victims.empty()) {
        result_.failed = true;  // upstream expects at least one victim
      } else if (seen.emplace(option.candidate.victims, option.cost.budgetsBroken).second) {
        options.push_back(std::move(option));
      }
      if (!nextOrder(lower)) return options;
      if (orders == mostOrders || isLarge()) break;
    }
    result_.partial = true;
    return options;
  }

  /// The pods whose eviction, in this order, would overdraw a disruption budget.
  std::set<RevisionId> protectedAmong(const std::vector<RevisionId>& pods) const {
    std::set<RevisionId> result;
    for (const Value& budget : filter_.cluster().all(Kind::PodDisruptionBudget).items()) {
      const Value& selector = budget["spec"]["selector"];
      std::int64_t allowed = budget["status"]["disruptionsAllowed"].number().whole();
      for (const RevisionId id : pods) {
        const Revision& pod = revisions_[id];
        const bool covered = budget["metadata"]["namespace"].symbol() == pod.name.space &&
                             pod.labels().size() > 0 && selector.size() > 0 &&
                             selects(selector, pod.labels()) &&
                             !budget["status"]["disruptedPods"].has(pod.name.name);
        if (covered && --allowed < 0) result.insert(id);
      }
    }
    return result;
  }

  /// Puts the pods back one by one, protected ones first. One that breaks the fit is a victim.
  Option reprieve(const Value& node, std::vector<RevisionId> order) {
    const std::set<RevisionId> guarded = protectedAmong(order);
    std::ranges::stable_partition(order, [&](RevisionId pod) { return guarded.contains(pod); });
    Option option{{nameOf(node), order}, {}};
    std::vector<RevisionId>& victims = option.candidate.victims;
    for (const RevisionId pod : order) {
      std::erase(victims, pod);
      if (without(node, victims).code == Code::Success) continue;
      victims.push_back(pod);
      option.cost.budgetsBroken += guarded.count(pod);
      option.cost.prioritySum += revisions_[pod].priority + (std::int64_t{1} << 31U);
    }
    if (victims.empty()) return option;
    const RevisionId first = victims[0];
    sortByImportance(victims);
    option.candidate.budgetsBroken = option.cost.budgetsBroken;
    option.cost.victims = victims.size();
    option.cost.topPriority =
        revisions_[release_.has(Switch::FirstVictimRanks) ? first : victims[0]].priority;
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

DryRun runDryRun(const Profile& profile, const Release& release, const RevisionStore& revisions,
                 const Attempt& attempt) {
  return DryRunner(profile, release, revisions, attempt).run();
}

}  // namespace schedcheck
