// The event handlers. Each call to the cache or the queue is a step of its own.
#include <algorithm>
#include <utility>

#include "reference/actors.hpp"
#include "reference/pre_check.hpp"

namespace schedcheck {
namespace {

/// The steps of a handler: its moves and, for a node or a pod, the write to the cache. That comes
/// first, so that a pod which an event wakes sees the change.
class Plan {
 public:
  Plan(const Framework& framework, const Notification& notification)
      : moves_(framework.movesOf(notification.before, notification.after)) {
    const auto kind = static_cast<Kind>(notification.channel);
    writes_ = kind == Kind::Node || kind == Kind::Pod;
    const bool movesFirst = kind == Kind::Node && notification.after == RevisionId::None &&
                            framework.setup().release.has(Switch::NodeDeleteMovesFirst);
    writesFirst_ = writes_ && !movesFirst;
  }

  std::size_t size() const { return moves_.size() + (writes_ ? 1 : 0); }
  /// None for the write.
  std::optional<ClusterEvent> operator[](std::size_t step) const {
    if (step == (writesFirst_ ? 0 : moves_.size())) return std::nullopt;
    return moves_[writesFirst_ ? step - 1 : step];
  }

 private:
  const std::vector<ClusterEvent>& moves_;
  bool writes_;
  bool writesFirst_;
};

void writeCache(const Context& context, const Notification& notification) {
  State& state = context.state;
  const ObjectId slot =
      context.revisions.objectIdOf(latestOf(notification.before, notification.after));
  const ObjectSetId earlier =
      std::exchange(state.cache, context.revisions.replace(state.cache, slot, notification.after));
  const auto assumed = std::ranges::find(state.assumed, slot);
  if (assumed == state.assumed.end()) return;
  state.assumed.erase(assumed);
  const RevisionId cached = context.revisions.lookUp(earlier, slot);
  if (cached == notification.after || context.has(Switch::AssumedPodChangesSilently)) return;
  // Other pods were judged against the assumed copy, and the bound pod differs from it.
  const bool elsewhere =
      context.revisions[cached].node != context.revisions[notification.after].node;
  const RevisionId successor = elsewhere ? RevisionId::None : notification.after;
  for (const ClusterEvent event : context.framework.eventsOf(cached, successor)) {
    Queue(context).move({event, cached, successor});
  }
}

/// True when the handler has finished.
bool handleCluster(const Context& context, Notification& notification) {
  const Plan plan(context.framework, notification);
  if (const auto event = plan[notification.progress]) {
    const EventInstance occurrence{*event, notification.before, notification.after};
    Queue(context).move(occurrence, preCheckFor(context, occurrence));
  } else {
    writeCache(context, notification);
  }
  return ++notification.progress == plan.size();
}

/// A plugin's own listener stores the change, and then activates the pods that the plugin names.
bool handleCopy(const Context& context, Notification& notification) {
  const RevisionStore& revisions = context.revisions;
  const auto& [channel, progress, before, after] = notification;
  const auto copy = static_cast<Kind>(channel);
  State& state = context.state;
  if (notification.progress++ == 0) {
    storeCopy(context, notification);
    return false;
  }
  for (const RevisionId pod : revisions.contents(state.podLister)) {
    if (revisions[pod].isPending() &&
        context.framework.setup().profileOf(revisions[pod]) != nullptr &&
        context.framework.activatesOnCopy(copy, pod, before, after, state.cache, state.listers)) {
      Queue(context).activate(pod);
    }
  }
  return true;
}

/// After the queue has heard of the pod, the room that the pod held may need announcing.
enum Progress : std::uint8_t { Start, AnnounceNomination, AnnounceWaitingPod };

/// Ends the hold of an assumed pod that is being deleted. It is announced as the cache had it.
void dropAssumed(const Context& context, Notification& notification) {
  const ObjectId slot = context.revisions.objectIdOf(notification.before);
  notification.before = context.revisions.lookUp(context.state.cache, slot);
  notification.progress = AnnounceWaitingPod;
  if (!rejectWaitingPod(context, slot, 0)) forget(context, slot);
}

void announceRoom(const Context& context, const Notification& notification) {
  Queue queue(context);
  const EventInstance roomFreed{ClusterEvent::assignedPod(action::remove), notification.before};
  if (notification.progress == AnnounceWaitingPod) return queue.move(roomFreed);
  if (!context.has(Switch::StatedNominationEndsSilently)) queue.moveForNominee(roomFreed, true);
  const Revision* pod = context.revisions.find(notification.after);
  if (pod != nullptr && pod->nominatedNode.empty() &&
      !context.has(Switch::LostNominationNotRetried)) {
    queue.activate(notification.after);
  }
}

bool handleUnscheduled(const Context& context, Notification& notification) {
  Queue queue(context);
  const RevisionId before = notification.before;
  const RevisionId after = notification.after;
  if (before == RevisionId::None) {
    queue.add(after);
    return true;
  }
  if (notification.progress != Start) {
    announceRoom(context, notification);
    return true;
  }

  const Revision& old = context.revisions[before];
  const bool assumed = isAssumed(context.state, old.slot);
  const bool isIgnored = after != RevisionId::None && assumed &&
                         (!queue.isInFlight(old.slot) || context.has(Switch::AssumedUpdateIgnored));
  if (after == RevisionId::None) {
    queue.remove(before);
  } else if (!isIgnored) {
    queue.update(before, after);
  }
  if (context.has(Feature::OnePodListener)) {
    if (assumed &&
        (after == RevisionId::None || context.revisions[after].terminating != old.terminating)) {
      dropAssumed(context, notification);
      return false;
    }
    // This listener knows a binding from a deletion.
    if (!assumed && context.revisions.lookUp(context.state.cache, old.slot) != RevisionId::None)
      return true;
  } else if (after == RevisionId::None && rejectWaitingPod(context, old.slot, 0)) {
    notification.progress = AnnounceWaitingPod;
    return false;
  }
  notification.progress = AnnounceNomination;
  return isIgnored || old.nominatedNode.empty() ||
         old.nominatedNode == context.revisions[after].nominatedNode;
}

}  // namespace

bool needsHandling(const Context& context, const Notification& notification) {
  return notification.channel == unscheduledPods ||
         Plan(context.framework, notification).size() > 0;
}

std::optional<EventInstance> nextMove(const Framework& framework,
                                      const Notification& notification) {
  if (notification.channel == unscheduledPods ||
      info(static_cast<Kind>(notification.channel)).copyOf)
    return std::nullopt;
  const std::optional<ClusterEvent> event = Plan(framework, notification)[notification.progress];
  if (!event) return std::nullopt;
  return EventInstance{*event, notification.before, notification.after};
}

void handle(const Context& context, std::size_t position) {
  auto& waiting = context.state.listeners;
  Notification& notification = waiting[position];
  auto* handler = handleUnscheduled;
  if (notification.channel != unscheduledPods)
    handler = info(static_cast<Kind>(notification.channel)).copyOf ? handleCopy : handleCluster;
  if (handler(context, notification))
    waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
}

}  // namespace schedcheck
