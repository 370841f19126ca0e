// Partial-order reduction for own status updates. After a pod's first failure the scheduler patches
// its PodScheduled condition, and that update comes back through the informer. If no plugin reads
// the condition, the update can do only two things: refresh a stale copy of the pod, and add a pod
// that the queue has lost track of. While neither can happen it has no effect, and the moment at
// which it is handled does not matter.
#include <algorithm>

#include "checker/explore/partial_order.hpp"
#include "reference/actors.hpp"

namespace schedcheck {

bool Independence::isOwnStatusUpdate(const Notification& notification) const {
  const auto& [channel, progress, before, after] = notification;
  return before != RevisionId::None && after != RevisionId::None && before != after &&
         revisions_[after].isPending() && !revisions_[after].terminating &&
         framework_.asPluginsSee(after) == before;
}

bool Independence::hasNoEffect(const State& state, RemainingBudget budget,
                               const Notification& update) const {
  if (!isOwnStatusUpdate(update)) return false;
  const ObjectId slot = revisions_.objectIdOf(update.after);
  const auto isIt = [&](RevisionId pod) {
    return pod != RevisionId::None && revisions_.objectIdOf(pod) == slot;
  };
  const auto isStale = [&](RevisionId pod) {
    return isIt(pod) && pod != update.before && pod != update.after;
  };
  const auto isMarked = [&](const InFlightItem& item) {
    return item.mark == Mark::InFlight && isIt(item.after);
  };
  const auto isStaleMarker = [&](const InFlightItem& item) {
    return item.isMarker() && isStale(item.after);
  };
  // On the way back from a binding, the pod is neither assumed nor in flight for a while.
  const auto isUnsettled = [&](const Cycle& cycle) {
    return isStale(cycle.requeued) ||
           (isIt(cycle.pod) && cycle.binding && cycle.next >= StepKind::Forget);
  };
  const auto isAnswered = [&](ClusterEvent event) {
    const auto subscribes = [&](const Profile& profile) {
      return framework_.subscribers(profile, event) != 0;
    };
    return std::ranges::any_of(framework_.setup().profiles, subscribes) &&
           !(areHintsFinal(state, budget) &&
             isSkipped(state, budget, {event, update.before, update.after}));
  };
  using std::ranges::any_of;
  const QueueState& queue = state.queue;
  return (any_of(queue.entries, isIt, &QueuedPodInfo::pod) ||
          any_of(queue.inFlightEvents, isMarked) || isAssumed(state, slot)) &&
         !any_of(queue.entries, isStale, &QueuedPodInfo::pod) &&
         !any_of(queue.inFlightEvents, isStaleMarker) && !any_of(state.cycles, isUnsettled) &&
         !any_of(framework_.eventsOf(update.before, update.after), isAnswered);
}

std::optional<Step> Independence::informingOfOwnStatusUpdate(const State& state) const {
  const auto head = std::ranges::find(state.informers, toIndex(Kind::Pod), &Notification::channel);
  if (!isPlain_ || head == state.informers.end() || !isOwnStatusUpdate(*head)) return std::nullopt;
  return Step{StepKind::Inform, static_cast<std::uint16_t>(head - state.informers.begin())};
}

bool Independence::mayOwnStatusUpdatesWait(const State& state, RemainingBudget budget) const {
  const auto& waiting = state.listeners;
  return isPlain_ && !waiting.empty() && waiting.back().channel == unscheduledPods &&
         !framework_.setup().release.has(Feature::OnePodListener) &&
         std::ranges::all_of(waiting, [&](const Notification& one) {
           return one.channel != unscheduledPods || hasNoEffect(state, budget, one);
         });
}

}  // namespace schedcheck
