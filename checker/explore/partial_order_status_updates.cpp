// An echo is the status patch of a pod's first failure, on its way back to the scheduler. Where no
// plugin reads the condition, it can do only two things: refresh a stale copy of the pod, and add
// a pod that the queue has lost track of. Until one of those can happen, it is idle.
#include <algorithm>

#include "reference/actors.hpp"
#include "checker/explore/partial_order.hpp"

namespace schedcheck {

bool Independence::isEcho(const Notification& notification) const {
  const auto& [channel, progress, before, after] = notification;
  return before != RevId::None && after != RevId::None && before != after &&
         catalog_[after].isPending() && !catalog_[after].terminating &&
         framework_.asPluginsSee(after) == before;
}

bool Independence::isIdle(const State& state, Prospect prospect, const Notification& echo) const {
  if (!isEcho(echo)) return false;
  const SlotId slot = catalog_.slotOf(echo.after);
  const auto isIt = [&](RevId pod) { return pod != RevId::None && catalog_.slotOf(pod) == slot; };
  const auto isStale = [&](RevId pod) {
    return isIt(pod) && pod != echo.before && pod != echo.after;
  };
  const auto isMarked = [&](const Record& item) {
    return item.mark == Mark::InFlight && isIt(item.after);
  };
  const auto isStaleMarker = [&](const Record& item) {
    return item.isMarker() && isStale(item.after);
  };
  // On the way back from a binding, the pod is neither assumed nor in flight for a while.
  const auto isUnsettled = [&](const Cycle& cycle) {
    return isStale(cycle.requeued) ||
           (isIt(cycle.pod) && cycle.binding && cycle.next >= Action::Forget);
  };
  const auto isAnswered = [&](Event event) {
    const auto subscribes = [&](const Profile& profile) {
      return framework_.subscribers(profile, event) != 0;
    };
    return std::ranges::any_of(framework_.setup().profiles, subscribes) &&
           !(areHintsFinal(state, prospect) &&
             isSkipped(state, prospect, {event, echo.before, echo.after}));
  };
  using std::ranges::any_of;
  const QueueState& queue = state.queue;
  return (any_of(queue.entries, isIt, &Entry::pod) || any_of(queue.log, isMarked) ||
          isAssumed(state, slot)) &&
         !any_of(queue.entries, isStale, &Entry::pod) && !any_of(queue.log, isStaleMarker) &&
         !any_of(state.cycles, isUnsettled) &&
         !any_of(framework_.eventsOf(echo.before, echo.after), isAnswered);
}

std::optional<Step> Independence::informingOfEcho(const State& state) const {
  const auto head = std::ranges::find(state.informers, number(Kind::Pod), &Notification::channel);
  if (!isPlain_ || head == state.informers.end() || !isEcho(*head)) return std::nullopt;
  return Step{Action::Inform, static_cast<std::uint16_t>(head - state.informers.begin())};
}

bool Independence::mayEchoesWait(const State& state, Prospect prospect) const {
  const auto& waiting = state.listeners;
  return isPlain_ && !waiting.empty() && waiting.back().channel == unscheduledPods &&
         !framework_.setup().release.has(Feature::OnePodListener) &&
         std::ranges::all_of(waiting, [&](const Notification& one) {
           return one.channel != unscheduledPods || isIdle(state, prospect, one);
         });
}

}  // namespace schedcheck
