// pkg/scheduler/eventhandlers.go. Upstream holds no lock from a write to the cache to the move that
// follows, so each write and each move is a step of its own. The handler of unscheduled pods does
// all that comes before its move in one step. Notification::progress is a handler's program
// counter.
#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"
#include "reference/variants.hpp"

namespace schedcheck {
namespace {

/// The steps of the handler of a node, an assigned pod or any other cluster object. There is one
/// move for each event and, for a node or a pod, a write to the cache. The write comes first, so
/// that a pod which an event requeues sees the change. deleteNodeFromCache has them the other way
/// round (N21).
class HandlerSteps {
 public:
  HandlerSteps(const Framework& framework, const Notification& notification)
      : moves_(framework.movesOf(notification.before, notification.after)) {
    const auto kind = static_cast<Kind>(notification.channel);
    writes_ = kind == Kind::Node || kind == Kind::Pod;
    const bool isNodeDelete = kind == Kind::Node && notification.after == RevisionId::None;
    writesFirst_ = writes_ && (!isNodeDelete ||
                               framework.setup().release.proposedFix(N21_CacheNodeDeleteFirst));
  }

  std::size_t size() const { return moves_.size() + (writes_ ? 1 : 0); }

  /// Returns the event of a move, or nothing for the write.
  std::optional<ClusterEvent> operator[](std::size_t step) const {
    assert(step < size());
    if (step == (writesFirst_ ? 0 : moves_.size())) return std::nullopt;
    return moves_[writesFirst_ ? step - 1 : step];
  }

 private:
  const std::vector<ClusterEvent>& moves_;
  bool writes_;
  bool writesFirst_;
};

/// The cache's AddNode, UpdateNode, RemoveNode, AddPod, UpdatePod and RemovePod. A bound pod takes
/// the place of the assumed one.
void writeCache(const Context& context, const Notification& notification) {
  State& state = context.state;
  const RevisionStore& revisions = context.revisions;
  const ObjectId uid = revisions.objectIdOf(notification.latest());
  const ObjectSetId earlier =
      std::exchange(state.cache, notification.after == RevisionId::None
                                     ? context.framework.removeFromCache(state.cache, uid)
                                     : revisions.replace(state.cache, uid, notification.after));
  const auto assumed = std::ranges::find(state.assumed, uid);
  if (assumed == state.assumed.end()) return;
  state.assumed.erase(assumed);
  if (context.release.proposedFix(N28_EmitAssumedPodChanges))
    emitAssumedPodChange(context, revisions.lookUp(earlier, uid), notification.after);
}

/// Takes one step of addNodeToCache, updateNodeInCache or deleteNodeFromCache, of their three twins
/// for assigned pods, or of the generic handler of another kind. Returns true when it has finished.
bool handleClusterObject(const Context& context, Notification& notification) {
  const HandlerSteps steps(context.framework, notification);
  if (const auto move = steps[notification.progress]) {
    const EventInstance event{*move, notification.before, notification.after};
    PriorityQueue(context).moveAllToActiveOrBackoffQueue(event, preCheckFor(context, event));
  } else {
    writeCache(context, notification);
  }
  return ++notification.progress == steps.size();
}

/// Takes one step of a handler that a plugin has registered for its own cache. The first step
/// stores the change, and the second, if any, activates the pods that the plugin names. Returns
/// true when it has finished.
bool handlePluginCache(const Context& context, Notification& notification) {
  if (notification.progress++ == 0) {
    updatePluginCache(context, notification);
    return !context.framework.setup().activatesFrom(static_cast<Kind>(notification.channel));
  }
  const State& state = context.state;
  for (const RevisionId pod : context.revisions.contents(state.podLister)) {
    const Revision& object = context.revisions[pod];
    if (object.isPending() && context.framework.setup().profileOf(object) != nullptr &&
        context.framework.activatesOnCacheUpdate(static_cast<Kind>(notification.channel), pod,
                                                 notification.before, notification.after,
                                                 state.listers)) {
      PriorityQueue(context).activate(pod);
    }
  }
  return true;
}

/// The program counter of the handler of unscheduled pods. After it has told the queue of the pod,
/// it may have to tell the other pods that the node which this one held is free.
enum Progress : std::uint8_t { Start, FreeNominatedNode, FreeAssumedNode, Finished };

/// The pod is being deleted while it is assumed. If it waits at Permit it is rejected, and its
/// binding cycle forgets it. The event that follows carries the pod as the cache had it.
Progress handleAssumedPodDeletion(const Context& context, Notification& notification) {
  const ObjectId uid = context.revisions.objectIdOf(notification.before);
  notification.before = context.revisions.lookUp(context.state.cache, uid);
  if (!stopWaitingPod(context, uid, Code::Unschedulable)) forgetPod(context, uid);
  return FreeAssumedNode;
}

/// Whether the cache has the pod as assigned. Upstream's one pod handler knows that from the update
/// itself, and passes it on as `inBinding`.
bool isCachedAsBound(const Context& context, ObjectId pod) {
  return !context.release.lacks(Feature::OnePodListener) && !isAssumed(context.state, pod) &&
         context.revisions.lookUp(context.state.cache, pod) != RevisionId::None;
}

/// Whether the deletion that the handler of unscheduled pods has got is that of an assumed pod.
/// Where assigned pods have a listener of their own, a binding looks like a deletion too.
bool isOfAssumedPod(const Context& context, ObjectId pod) {
  const State& state = context.state;
  if (!isAssumed(state, pod) || context.release.oldBug(B60_DeletedPodStaysAssumed)) return false;
  return !context.release.lacks(Feature::OnePodListener) ||
         (context.revisions.lookUp(state.podLister, pod) == RevisionId::None &&
          std::ranges::any_of(state.cycles, [&](const Cycle& cycle) {
            return context.revisions.objectIdOf(cycle.pod) == pod;
          }));
}

/// The queue does not get the updates of an assumed pod.
Progress updatePodInSchedulingQueue(const Context& context, Notification& notification) {
  PriorityQueue queue(context);
  const Revision& oldPod = context.revisions[notification.before];
  const Revision& newPod = context.revisions[notification.after];
  const bool assumed = isAssumed(context.state, oldPod.objectId);
  const bool updatesQueue = !assumed || (context.release.proposedFix(N20_RecordAssumedPodUpdates) &&
                                         queue.isInFlight(oldPod.objectId));
  const bool activates = context.release.proposedFix(B47_RetryOnLostNomination) &&
                         !oldPod.nominatedNode.empty() && newPod.nominatedNode.empty() &&
                         mayRelyOnNomination(context, notification.after);
  if (updatesQueue) queue.update(notification.before, notification.after);
  if (updatesQueue && activates) queue.activate(notification.after);
  if (assumed && newPod.terminating != oldPod.terminating &&
      !context.release.oldBug(B60_DeletedPodStaysAssumed))
    return handleAssumedPodDeletion(context, notification);
  const bool leavesNominatedNode =
      !oldPod.nominatedNode.empty() && oldPod.nominatedNode != newPod.nominatedNode;
  return updatesQueue && leavesNominatedNode && !isCachedAsBound(context, oldPod.objectId)
             ? FreeNominatedNode
             : Finished;
}

/// This runs when an unscheduled pod is deleted, and also when it is bound.
Progress deletePodFromSchedulingQueue(const Context& context, Notification& notification) {
  const Revision& pod = context.revisions[notification.before];
  PriorityQueue(context).remove(notification.before);
  if (isOfAssumedPod(context, pod.objectId)) return handleAssumedPodDeletion(context, notification);
  if (isCachedAsBound(context, pod.objectId)) return Finished;
  // In older releases, this is all that is done for an assumed pod.
  if (stopWaitingPod(context, pod.objectId, Code::Unschedulable)) return FreeAssumedNode;
  return pod.nominatedNode.empty() ? Finished : FreeNominatedNode;
}

/// The last step of those two handlers. It emits the deletion of an assigned pod, because the pods
/// that this one kept off its node wait for that event.
void freeNode(const Context& context, const Notification& notification) {
  PriorityQueue queue(context);
  const RevisionStore& revisions = context.revisions;
  const EventInstance event{ClusterEvent::assignedPod(action::remove), notification.before};
  if (notification.progress == FreeAssumedNode) return queue.moveAllToActiveOrBackoffQueue(event);
  if (!context.release.oldBug(B46_EndOfNominationEmitsNothing)) {
    // Upstream's getLEPriorityPreCheck: a pod of higher priority never made way for this one.
    queue.moveAllToActiveOrBackoffQueue(event, [&](const QueuedPodInfo& entry) {
      return revisions[entry.pod].priority <= revisions[event.before].priority;
    });
  }
}

/// Takes one step of the handler of unscheduled pods, and returns true when it has finished. The
/// first branch is addPodToSchedulingQueue.
bool handleUnscheduledPod(const Context& context, Notification& notification) {
  if (notification.before == RevisionId::None) {
    PriorityQueue(context).add(notification.after);
    return true;
  }
  if (notification.progress != Start) {
    freeNode(context, notification);
    return true;
  }
  notification.progress = notification.after == RevisionId::None
                              ? deletePodFromSchedulingQueue(context, notification)
                              : updatePodInSchedulingQueue(context, notification);
  return notification.progress == Finished;
}

}  // namespace

std::size_t countHandlerSteps(const Framework& framework, const Notification& notification) {
  return HandlerSteps(framework, notification).size();
}

std::optional<EventInstance> nextMove(const Framework& framework,
                                      const Notification& notification) {
  if (notification.channel == unscheduledPods ||
      info(static_cast<Kind>(notification.channel)).cacheOf)
    return std::nullopt;
  const auto event = HandlerSteps(framework, notification)[notification.progress];
  if (!event) return std::nullopt;
  return EventInstance{*event, notification.before, notification.after};
}

bool mayBeRelisted(const Framework& framework, const State& state, std::size_t position) {
  if (position + 1 == state.listeners.size() ||
      hostListeningOn(framework.setup(), state.listeners[position].channel) != nullptr)
    return false;
  const Notification& deletion = state.listeners[position];
  const Notification& addition = state.listeners[position + 1];
  if (deletion.after != RevisionId::None || deletion.progress != 0 ||
      addition.before != RevisionId::None ||
      fifoOf(framework, state, deletion) != fifoOf(framework, state, addition))
    return false;
  const Revision& deleted = framework.revisions()[deletion.before];
  const Revision& added = framework.revisions()[addition.after];
  return deleted.is(Kind::Pod) && deleted.name == added.name && deleted.objectId != added.objectId;
}

/// An informer knows objects by name. If a pod is recreated while its watch is broken, the relist
/// makes one update of the two. updatePod compares the UIDs, and takes the update apart again.
void handleRelisted(const Context& context, std::size_t position) {
  if (!context.release.oldBug(B67_UpdateIgnoresUid) || !updateDespiteUid(context, position))
    handle(context, position);
}

void handle(const Context& context, std::size_t position, bool asTombstone) {
  auto& waiting = context.state.listeners;
  Notification& notification = waiting[position];
  if (hostListeningOn(context.framework.setup(), notification.channel) != nullptr) {
    const Notification own = notification;
    waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
    return callHostHandlers(context, own, asTombstone);
  }
  auto* handler = handleUnscheduledPod;
  if (notification.channel != unscheduledPods) {
    handler = info(static_cast<Kind>(notification.channel)).cacheOf ? handlePluginCache
                                                                    : handleClusterObject;
  }
  if (handler(context, notification))
    waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
}

}  // namespace schedcheck
