// An echo is the status patch of a pod's first failure, on its way back to the scheduler. Where no
// plugin reads the condition, it can do only two things: refresh a stale copy of the pod, and add
// a pod that the queue has lost track of. Until one of those can happen, it is idle.
#include <algorithm>

#include "checker/explore/partial_order.hpp"
#include "reference/actors.hpp"

namespace schedcheck {

bool Independence::isEcho(const Notification& notification) const {
  const auto& [channel, progress, before, after] = notification;
  return before != RevisionId::None && after != RevisionId::None && before != after &&
         revisions_[after].isPending() && !revisions_[after].terminating &&
         framework_.asPluginsSee(after) == before;
}

bool Independence::isIdle(const State& state, RemainingBudget prospect,
                          const Notification& echo) const {
  if (!isEcho(echo)) return false;
  const ObjectId slot = revisions_.objectIdOf(echo.after);
  const auto isIt = [&](RevisionId pod) {
    return pod != RevisionId::None && revisions_.objectIdOf(pod) == slot;
  };
  const auto isStale = [&](RevisionId pod) {
    return isIt(pod) && pod != echo.before && pod != echo.after;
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
           !(areHintsFinal(state, prospect) &&
             isSkipped(state, prospect, {event, echo.before, echo.after}));
  };
  using std::ranges::any_of;
  const QueueState& queue = state.queue;
  return (any_of(queue.entries, isIt, &QueuedPodInfo::pod) || any_of(queue.log, isMarked) ||
          isAssumed(state, slot)) &&
         !any_of(queue.entries, isStale, &QueuedPodInfo::pod) &&
         !any_of(queue.log, isStaleMarker) && !any_of(state.cycles, isUnsettled) &&
         !any_of(framework_.eventsOf(echo.before, echo.after), isAnswered);
}

std::optional<Step> Independence::informingOfEcho(const State& state) const {
  const auto head = std::ranges::find(state.informers, number(Kind::Pod), &Notification::channel);
  if (!isPlain_ || head == state.informers.end() || !isEcho(*head)) return std::nullopt;
  return Step{StepKind::Inform, static_cast<std::uint16_t>(head - state.informers.begin())};
}

bool Independence::mayEchoesWait(const State& state, RemainingBudget prospect) const {
  const auto& waiting = state.listeners;
  return isPlain_ && !waiting.empty() && waiting.back().channel == unscheduledPods &&
         !framework_.setup().release.has(Feature::OnePodListener) &&
         std::ranges::all_of(waiting, [&](const Notification& one) {
           return one.channel != unscheduledPods || isIdle(state, prospect, one);
         });
}

}  // namespace schedcheck
