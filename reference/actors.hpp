// The scheduler's goroutines, which are called actors here, with one source file each. Only the
// class Scheduler takes their steps. Other code may ask what a step would do.
#pragma once

#include "reference/canonical_order.hpp"
#include "reference/context.hpp"

namespace schedcheck {

// informers.cpp

/// Stores a write in the API server, and starts its notification on the way to the scheduler.
void writeToApi(const Context& context, RevisionId before, RevisionId after);
/// Whether the write deletes a volume or a claim in spite of its finalizers. The scheduler then
/// gets an update that sets the deletion timestamp first.
bool isForcedDeletion(const RevisionStore& revisions, RevisionId before, RevisionId after);
/// Names the FIFO that a notification waits in. Those in one FIFO are handled in order.
using Fifo = std::uint32_t;
inline Fifo fifoOf(const Framework& framework, const State& state,
                   const Notification& notification) {
  // In the newest release, assigned and unscheduled pods share one listener.
  const bool isShared = notification.channel == unscheduledPods &&
                        !framework.setup().release.lacks(Feature::OnePodListener);
  const Fifo channel = isShared ? toIndex(Kind::Pod) : notification.channel;
  if (!state.ordersPerObject) return channel;
  return ((toIndex(sortKey(framework.revisions(), notification)) + 1) << 8U) + channel;
}
/// Stores the notification in the plugin cache that is its channel.
void updatePluginCache(const Context& context, const Notification& notification);
/// Sets the entry of a plugin cache to this revision, which is in that cache's form.
void assumeInCache(const Context& context, RevisionId entry);
/// Sets that entry back to what the cache last got from its informer.
void restoreInCache(const Context& context, RevisionId entry);
/// False if neither a lister nor a plugin cache would show that the informer has processed it.
bool needsInforming(const Framework& framework, const Notification& notification);
/// The step Inform, for the notification at this position of State::informers.
void inform(const Context& context, std::size_t position);

/// Returns what the pod lister has under this name, also if the pod was created with a node.
RevisionId listedPod(const RevisionStore& revisions, const State& state, const ObjectKey& name);

// event_handlers.cpp

/// The number of steps that the handler of a node, an assigned pod or another kind takes.
std::size_t countHandlerSteps(const Framework& framework, const Notification& notification);
/// Returns the event if the handler's next step is nothing but a MoveAllToActiveOrBackoffQueue.
std::optional<EventInstance> nextMove(const Framework& framework, const Notification& notification);
/// The step Handle, for the notification at this position of State::listeners. Only the handlers of
/// hosted plugins can tell a tombstone from a deletion.
void handle(const Context& context, std::size_t position, bool asTombstone = false);

/// Whether the notification at this position deletes a pod, and the next one adds a pod of its
/// name.
bool mayBeRelisted(const Framework& framework, const State& state, std::size_t position);
/// The step Relist, for those two notifications.
void handleRelisted(const Context& context, std::size_t position);

// scheduling_cycle.cpp

/// The step Pop.
void scheduleOne(const Context& context);
/// The step Snapshot.
void updateSnapshot(const Context& context, Cycle& cycle);
/// The step Attempt. If the pod fits, `choice` is the position of a feasible node, or of a
/// Reservation if some plugin's Reserve has effects. If not, it
/// counts through the possible sets of rejectors for each possible choice of victims.
void schedulingCycle(const Context& context, Cycle& cycle, std::size_t choice);
/// Returns what PreFilter and Filter would make of the pod in this snapshot.
const Attempt& attemptFor(const Framework& framework, const State& state, RevisionId pod,
                          ObjectSetId snapshot);
/// Returns the preemption dry run that would follow the attempt, or null if none would.
const DryRun* dryRunFor(const Framework& framework, const State& state, const Attempt& attempt);

// binding_cycle.cpp

bool isAssumed(const State& state, ObjectId pod);
/// Removes an assumed pod from the cache. Returns false if the pod is no longer assumed, because
/// its binding has reached the cache or it has been removed.
bool forgetPod(const Context& context, ObjectId pod);
/// Assumes the pod and runs Reserve and Permit, which ends the scheduling cycle of a pod that fits.
void prepareForBindingCycle(const Context& context, Cycle& cycle, const Reservation& reservation);
/// Stores a failure in the cycle, and makes it go on with Unreserve and the failure handler.
void failWith(const Context& context, Cycle& cycle, Code code, PluginSet rejectors);
/// Returns a call of a plugin for the cycle's assumed pod, as its binding cycle would make it now.
PluginCall bindingCall(const RevisionStore& revisions, const State& state, const Cycle& cycle,
                       PluginId plugin);
/// Ends the wait of a pod at Permit for one plugin.
void allowWaitingPod(const Context& context, ObjectId pod, PluginId plugin);
/// Whether a Permit plugin that the pod waits for would now allow or reject it.
bool isPermitDecided(const Framework& framework, const State& state, const Cycle& cycle);
/// Ends the wait of a pod at Permit with this code, and returns false if it does not wait.
/// `rejectors` may be empty.
bool stopWaitingPod(const Context& context, ObjectId pod, Code code, PluginSet rejectors = 0);
/// Cancels the PreBind of a pod, and returns false if it is not in PreBind.
bool cancelPreBind(const Context& context, ObjectId pod);
/// Returns the most writes, apart from the binding, that a hosted Bind plugin would make. The
/// choices of the step Bind are the three CallOutcomes, and then the failure of each of these.
std::size_t countBindWrites(const Framework& framework, const State& state, const Cycle& cycle);
/// The steps from Announce to Release.
void bindingCycle(const Context& context, Cycle& cycle, Step step);

// pre_bind.cpp

/// One outcome of the step PreBind: the plugin that starts and, counting from 1, the write of it
/// that fails by an injected fault, or else 0.
struct PreBindChoice {
  PluginId plugin{};
  std::size_t failingWrite = 0;
};

/// Upstream's RunPreBindPreFlights. Returns the PreBind plugins that have work for the pod.
PluginSet preBindPreFlight(const Framework& framework, const State& state, const Cycle& cycle);
/// The choices without a fault come first.
SmallVector<PreBindChoice> preBindChoices(const Framework& framework, const State& state,
                                          const Cycle& cycle);
/// Whether a PreBind plugin that the pod waits for would now return something else.
bool isPreBindDecided(const Framework& framework, const State& state, const Cycle& cycle);
/// Sets the cycle's next step to PreBind, AwaitPreBind or Bind.
void continuePreBind(const Context& context, Cycle& cycle);
/// The steps PreBind and AwaitPreBind. The second times out if its choice is 1.
void runPreBindPlugins(const Context& context, Cycle& cycle, Step step);

// plugin_effects.cpp

/// Carries out the effects of one call for the pod. Returns false if a write fails, as that with
/// the number `failingWrite` is made to. `cycleState` may be null outside a cycle.
bool carryOut(const Context& context, const InternedEffects& effects, PluginId plugin,
              RevisionId pod, ObjectSetId* cycleState, std::size_t failingWrite = 0);
/// The step Timer.
void carryOutPreEnqueue(const Context& context, PluginId plugin, RevisionId pod);
void fireTimer(const Context& context, std::size_t position);

// failure_handler.cpp

/// Whether the cycle's status patch could change the pod's PodScheduled condition.
bool patchesCondition(const RevisionStore& revisions, const Cycle& cycle);
/// Whether that patch could change the pod's nominatedNodeName.
bool mayPatchNomination(const Framework& framework, const Cycle& cycle);
/// Whether a Pop can come between the cycle's requeue and its Done.
bool popMayOvertakeDone(const Framework& framework, const State& state, const Cycle& cycle);
/// The steps from Lookup to Patch.
void handleSchedulingFailure(const Context& context, Cycle& cycle, Step step);

// preemption.cpp

/// Whether DefaultPreemption may preempt for `pod`, which is the lister's copy.
bool podEligibleToPreemptOthers(const Framework& framework, const Attempt& attempt,
                                const Object& pod);
/// Whether DefaultPreemption's PreEnqueue gates the pod.
bool isPodRunningPreemption(const Context& context, ObjectId pod);
/// Starts to evict the candidate's victims.
void prepareCandidate(const Context& context, Cycle& cycle, const Candidate& candidate);
/// The steps from ClearNominations to Activate.
void continuePreemption(const Context& context, Step step);

/// Marks a cycle as over. The scheduler removes it at the end of the step.
inline void finish(Cycle& cycle) {
  cycle.pod = RevisionId::None;
}

}  // namespace schedcheck
