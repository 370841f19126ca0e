#include "checker/workloads/rollout.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace schedcheck {
namespace {

/// The feature gate MaxUnavailableStatefulSet is on by default from this minor version.
constexpr int statefulMaxUnavailableSince = 37;

Symbol nodeOfDaemon(const Object& pod) {
  return pod.node.empty() ? withoutNodePin(pod).first : pod.node;
}

std::map<Symbol, const Object*> daemonsByNode(const std::vector<const Object*>& pods) {
  std::map<Symbol, const Object*> byNode;
  for (const Object* pod : pods) byNode[nodeOfDaemon(*pod)] = pod;
  return byNode;
}

class RolloutPlanner {
  using Verb = ControllerWrite::Verb;
  using Strategy = UpdateStrategy::Type;

 public:
  /// With `assumesAvailable`, every pod counts as available, as it eventually is if all goes well.
  RolloutPlanner(const ControllerView& view, bool assumesAvailable)
      : view_(view),
        workload_(view.workload),
        strategy_(workload_.strategy),
        assumesAvailable_(assumesAvailable) {
    for (const Object* pod : view.pods) {
      if (!pod->finished && !pod->terminating) (isOutdated(*pod) ? old_ : new_).push_back(pod);
    }
  }

  RolloutStep run() {
    if (workload_.kind == "StatefulSet") {
      planStatefulSet();
    } else if (workload_.kind == "DaemonSet") {
      planDaemonSet();
    } else {
      planReplicas();
    }
    if (!old_.empty() && strategy_.type == Strategy::OnDelete)
      step_.whyHeld = "with the strategy OnDelete its pods stay until someone deletes them";
    return std::move(step_);
  }

 private:
  bool isOutdated(const Object& pod) const { return workload_.outdated.contains(pod.name); }

  /// A pod that was written by hand has no conditions, and is taken to be ready.
  bool isAvailable(const Object& pod) const {
    const bool isReady = pod.status().has("conditions")
                             ? condition(pod.manifest, "Ready")["status"].text() == "True"
                             : pod.status()["phase"].text() != "Pending";
    return assumesAvailable_ || (isReady && !pod.node.empty() && !pod.terminating);
  }

  std::int64_t countAvailable(const std::vector<const Object*>& pods) const {
    return std::ranges::count_if(pods, [&](const Object* pod) { return isAvailable(*pod); });
  }

  void create(std::int64_t count, int ordinal = 0) {
    const std::int64_t taken = std::clamp<std::int64_t>(count, 0, maxReplicas - created_);
    step_.writes.insert(step_.writes.end(), static_cast<std::size_t>(taken),
                        {Verb::Create, {}, ordinal});
    created_ += taken;
    step_.leftOut += std::max<std::int64_t>(count - taken, 0);
  }

  /// Plans for every kind of workload other than StatefulSet and DaemonSet.
  void planReplicas() {
    const std::int64_t live = std::ssize(old_) + std::ssize(new_);
    const bool replaces = strategy_.type != Strategy::Unknown && !workload_.outdated.empty();
    if (strategy_.isPaused && (!old_.empty() || new_.empty())) {
      step_.whyHeld = "it is paused";
    } else if (replaces && strategy_.type == Strategy::Recreate) {
      for (const Object* pod : view_.pods) {
        if (isOutdated(*pod) && !pod->finished) step_.writes.push_back({Verb::Delete, pod->name});
      }
      create(workload_.replicas - std::ssize(new_));
    } else if (replaces && !old_.empty()) {
      planRollingUpdate();
    } else if (workload_.kind != "CronJob" || !workload_.isStored || view_.delegated == 0) {
      // The pods that an owned ReplicaSet or Job wants count as present, since that object creates
      // them. But if this workload is a new manifest and no pod has its template yet, the owned
      // objects may be of an older template, and do not count.
      const bool delegates = workload_.isStored || !new_.empty();
      create(workload_.replicas - std::max(live, delegates ? view_.delegated : 0));
    }
  }

  /// Sorts the old pods so that the first one to delete comes last. A ReplicaSet first deletes pods
  /// that are unassigned, then those that are not available, and then those on its most crowded
  /// node.
  void sortForDeletion() {
    std::map<Symbol, int> podsPerNode;
    for (const Object* pod : view_.pods) ++podsPerNode[pod->node];
    std::ranges::stable_sort(old_, {}, [&](const Object* pod) {
      return std::tuple(pod->node.empty(), !isAvailable(*pod), podsPerNode[pod->node]);
    });
  }

  /// Terminates up to `count` old pods, and returns how many. The old pods that the input lacks are
  /// removed first, because they are not available.
  std::int64_t scaleDown(std::int64_t count) {
    count = std::clamp<std::int64_t>(count, 0, absent_ + std::ssize(old_));
    const std::int64_t ofAbsent = std::min(count, absent_);
    absent_ -= ofAbsent;
    for (std::int64_t i = ofAbsent; i < count; ++i) {
      step_.writes.push_back({Verb::Terminate, old_.back()->name});
      old_.pop_back();
    }
    return count;
  }

  /// Follows rolloutRolling in pkg/controller/deployment/rolling.go. A terminating pod does not
  /// count there, so its successor is created while it still takes up room.
  void planRollingUpdate() {
    const int replicas = workload_.replicas;
    const std::int64_t surge = strategy_.maxSurge.of(replicas, true);
    const std::int64_t maxUnavailable =
        std::max(strategy_.maxUnavailable.of(replicas, false), surge == 0 ? 1 : 0);
    const std::int64_t minAvailable = std::max<std::int64_t>(replicas - maxUnavailable, 0);
    sortForDeletion();
    // Before a rollout starts, the old ReplicaSet is scaled to the number of replicas.
    if (new_.empty()) {
      absent_ = std::max<std::int64_t>(replicas - std::ssize(old_), 0);
      scaleDown(std::ssize(old_) - replicas);
    }
    const std::int64_t newAvailable = countAvailable(new_);
    for (std::int64_t newCount = std::ssize(new_);;) {
      const std::int64_t oldCount = absent_ + std::ssize(old_);
      const std::int64_t more =
          std::min(replicas + surge - oldCount, std::int64_t{replicas}) - newCount;
      if (more > 0) {
        create(more);
        newCount += more;
      }
      const std::int64_t spare = oldCount + newAvailable - minAvailable;
      if (spare <= 0) return;
      const std::int64_t unhealthy = scaleDown(std::min(spare, oldCount - countAvailable(old_)));
      if (unhealthy + scaleDown(countAvailable(old_) + newAvailable - minAvailable) == 0) return;
    }
  }

  /// Returns a StatefulSet's pods by their ordinal minus the first ordinal. Pods outside the wanted
  /// range are left out.
  std::map<int, const Object*> podsByPosition() const {
    std::map<int, const Object*> pods;
    for (const Object* pod : view_.pods) {
      const std::string& name = pod->name.name.text();
      const auto ordinal = parseInteger(name.substr(name.rfind('-') + 1));
      const std::int64_t position = ordinal ? ordinal->whole() - workload_.firstOrdinal : -1;
      if (position >= 0 && position < workload_.replicas) pods[static_cast<int>(position)] = pod;
    }
    return pods;
  }

  /// Creates the StatefulSet's pods that are missing, finished, or outdated and terminating.
  /// Returns whether it created any.
  bool fillStatefulSet(const std::map<int, const Object*>& pods) {
    // Below the partition a new pod is of the old template, which the input does not have.
    const int first = old_.empty() ? 0 : strategy_.partition;
    const bool waits = strategy_.isOrdered && !old_.empty();
    for (int position = first; position < workload_.replicas; ++position) {
      const auto at = pods.find(position);
      if (at != pods.end() && !at->second->finished &&
          !(at->second->terminating && isOutdated(*at->second)))
        continue;
      if (created_ == maxReplicas) {
        step_.leftOut =
            workload_.replicas - position - std::distance(pods.lower_bound(position), pods.end());
        break;
      }
      if (at != pods.end()) step_.writes.push_back({Verb::Delete, at->second->name});
      create(1, workload_.firstOrdinal + position);
      if (waits) break;
    }
    return created_ > 0;
  }

  /// Follows updateStatefulSet in pkg/controller/statefulset/stateful_set_control.go.
  void planStatefulSet() {
    const std::map<int, const Object*> pods = podsByPosition();
    if (fillStatefulSet(pods) || old_.empty() || strategy_.type != Strategy::RollingUpdate) return;
    const std::int64_t unavailable = std::ranges::count_if(
        std::views::values(pods), [&](const Object* pod) { return !isAvailable(*pod); });
    const bool hasBudget = view_.minor >= statefulMaxUnavailableSince;
    std::int64_t budget =
        hasBudget
            ? std::max(strategy_.maxUnavailable.of(workload_.replicas, false), 1) - unavailable
            : 1;
    if (strategy_.isOrdered && unavailable > 0) return;
    std::vector<int> replaced;
    bool isAnyDue = false;
    for (const auto& [position, pod] : pods | std::views::reverse) {
      if (position < strategy_.partition) break;
      if (!isOutdated(*pod) && !hasBudget && !isAvailable(*pod)) budget = 0;
      if (!isOutdated(*pod)) continue;
      isAnyDue = true;
      // Replacing a pod that is already unavailable does not use up the budget.
      const bool isFree = hasBudget && !isAvailable(*pod);
      if (!isFree && budget-- <= 0) continue;
      step_.writes.push_back({Verb::Delete, pod->name});
      replaced.push_back(position);
    }
    if (!isAnyDue) step_.whyHeld = "its partition keeps the other pods as they are";
    for (const int position : replaced | std::views::reverse) {
      create(1, workload_.firstOrdinal + position);
      if (strategy_.isOrdered) break;
    }
  }

  void createOn(Symbol node) { step_.writes.push_back({Verb::Create, {}, 0, node}); }

  /// Follows rollingUpdate in pkg/controller/daemon/update.go, which takes the nodes in any order.
  void planDaemonSet() {
    std::map<Symbol, const Object*> olds = daemonsByNode(old_);
    std::map<Symbol, const Object*> news = daemonsByNode(new_);

    const int desired = static_cast<int>(view_.nodes.size());
    const int surge = strategy_.maxSurge.of(desired, true);
    int budget = surge > 0 ? surge : std::max(strategy_.maxUnavailable.of(desired, true), 1);
    const auto replace = [&](const Object& pod) {
      if (surge == 0) step_.writes.push_back({Verb::Delete, pod.name});
      createOn(nodeOfDaemon(pod));
    };
    const bool rolls = strategy_.type == Strategy::RollingUpdate;
    std::vector<const Object*> candidates;
    const auto advance = [&](const Object& old, bool hasSuccessor, bool isUp) {
      if (hasSuccessor && isUp) step_.writes.push_back({Verb::Terminate, old.name});
      if (!hasSuccessor && isUp) candidates.push_back(&old);
      if (!hasSuccessor && !isUp) replace(old);
    };
    for (const Symbol node : view_.nodes) {
      const Object* old = olds[node];
      const Object* next = news[node];
      const Object* newest = next != nullptr ? next : old;
      const bool isUp = newest != nullptr && isAvailable(*newest);
      if (newest == nullptr) createOn(node);
      if (rolls && old != nullptr) advance(*old, next != nullptr, isUp);
      // With maxSurge, the budget limits the nodes that have both an old and an unavailable new
      // pod. Without it, the budget limits the nodes that have no available pod.
      if (!isUp && (surge == 0 || (old != nullptr && next != nullptr))) --budget;
    }
    for (const Object* pod : candidates | std::views::take(std::max(budget, 0))) replace(*pod);
  }

  const ControllerView& view_;
  const Workload& workload_;
  const UpdateStrategy& strategy_;
  bool assumesAvailable_;
  /// The live pods with an outdated template, and those with the current one.
  std::vector<const Object*> old_;
  std::vector<const Object*> new_;
  /// How many more pods the old ReplicaSet wants than the input has.
  std::int64_t absent_ = 0;
  std::int64_t created_ = 0;
  RolloutStep step_;
};

}  // namespace

RolloutStep nextStep(const ControllerView& view) {
  RolloutStep step = RolloutPlanner(view, false).run();
  // If the rollout waits for an old pod to become available, no pod of the new template would be
  // checked at all. In that case the step is planned as if the wait were over.
  const bool checksNoNewPod =
      view.workload.outdated.size() == view.workload.pods.size() &&
      std::ranges::count(step.writes, ControllerWrite::Verb::Create, &ControllerWrite::verb) == 0;
  return checksNoNewPod ? RolloutPlanner(view, true).run() : step;
}

}  // namespace schedcheck
