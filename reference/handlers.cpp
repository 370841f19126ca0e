// The event handlers. Each call to the cache or the queue is a step of its own.
#include <algorithm>

#include "reference/actors.hpp"
#include "reference/pre_check.hpp"

namespace schedcheck {
namespace {

/// One step of a handler: a move for this event or, with none, the write to the cache.
using Plan = Small<std::optional<Event>>;

bool hasHandler(const Context& context, Kind kind) {
  const bool storage = kind >= Kind::CSINode && kind <= Kind::VolumeAttachment;
  return kind == Kind::Node || kind == Kind::Pod || storage ||
         !context.has(Switch::KindsWithoutHandler);
}

Plan planFor(const Context& context, const Notification& notification) {
  const auto kind = static_cast<Kind>(notification.channel);
  Plan plan;
  if (!hasHandler(context, kind)) return plan;
  const bool nodeGoes = kind == Kind::Node && notification.after == RevId::None;
  if (nodeGoes && context.has(Switch::NodeDeleteSilent)) return {std::nullopt};
  for (const Event event : context.framework.eventsOf(notification.before, notification.after)) {
    if (context.framework.isOfInterest(event)) plan.emplace_back(event);
  }
  if (kind != Kind::Node && kind != Kind::Pod) return plan;
  // The cache is written first, so that a pod which the event wakes sees the change.
  const bool last = nodeGoes && context.has(Switch::NodeDeleteMovesFirst);
  plan.insert(last ? plan.end() : plan.begin(), std::nullopt);
  return plan;
}

void writeCache(const Context& context, const Notification& notification) {
  State& state = context.state;
  const SlotId slot = context.catalog.slotOf(
      notification.after == RevId::None ? notification.before : notification.after);
  const RevId cached = context.catalog.lookUp(state.cache, slot);
  state.cache = context.catalog.replace(state.cache, slot, notification.after);
  const auto assumed = std::ranges::find(state.assumed, slot);
  if (assumed == state.assumed.end()) return;
  state.assumed.erase(assumed);
  if (cached == notification.after || context.has(Switch::AssumedPodChangesSilently)) return;
  // Other pods were judged against the assumed copy, and the bound pod differs from it.
  const bool elsewhere = context.catalog[cached].node != context.catalog[notification.after].node;
  const RevId successor = elsewhere ? RevId::None : notification.after;
  for (const Event event : context.framework.eventsOf(cached, successor)) {
    Queue(context).move({event, cached, successor});
  }
}

/// True when the handler has finished.
bool handleCluster(const Context& context, Notification& notification) {
  const Plan plan = planFor(context, notification);
  if (const auto event = plan[notification.progress]) {
    const Occurrence occurrence{*event, notification.before, notification.after};
    Queue(context).move(occurrence, preCheckFor(context, occurrence));
  } else {
    writeCache(context, notification);
  }
  return ++notification.progress == plan.size();
}

/// After the queue has heard of the pod, the room that the pod held may need announcing.
enum Progress : std::uint8_t { Start, AnnounceNomination, AnnounceWaitingPod };

bool handleUnscheduled(const Context& context, Notification& notification) {
  Queue queue(context);
  const RevId before = notification.before;
  const RevId after = notification.after;
  if (before == RevId::None) {
    queue.add(after);
    return true;
  }
  const Revision& old = context.catalog[before];
  const Symbol nominated = context.catalog[after].nominatedNode;
  if (notification.progress != Start) {
    const Occurrence roomFreed{Event::assignedPod(action::remove), before};
    if (notification.progress == AnnounceWaitingPod) {
      queue.move(roomFreed);
    } else if (!context.has(Switch::StatedNominationEndsSilently)) {
      queue.moveForNominee(roomFreed, true);
    }
    if (after != RevId::None && nominated.empty() &&
        !context.has(Switch::LostNominationNotRetried)) {
      queue.activate(after);
    }
    return true;
  }

  if (after == RevId::None) {
    queue.remove(before);
    if (rejectWaitingPod(context, old.slot, 0)) {
      notification.progress = AnnounceWaitingPod;
      return false;
    }
  } else if (isAssumed(context.state, old.slot) &&
             (!queue.isInFlight(old.slot) || context.has(Switch::AssumedUpdateIgnored))) {
    return true;
  } else {
    queue.update(before, after);
  }
  notification.progress = AnnounceNomination;
  return old.nominatedNode.empty() || old.nominatedNode == nominated;
}

}  // namespace

bool needsHandling(const Context& context, const Notification& notification) {
  return notification.channel == unscheduledPods || !planFor(context, notification).empty();
}

void handle(const Context& context, std::size_t position) {
  auto& waiting = context.state.listeners;
  Notification& notification = waiting[position];
  const bool finished = notification.channel == unscheduledPods
                            ? handleUnscheduled(context, notification)
                            : handleCluster(context, notification);
  if (finished) waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
}

}  // namespace schedcheck
