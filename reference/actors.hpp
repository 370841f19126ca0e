// The steps of each actor of the reference, one source file each. Only Scheduler takes them; the
// reductions and the transcripts ask what they would do.
#pragma once

#include "reference/context.hpp"

namespace schedcheck {

// informers.cpp: the API server, and the way from it to the listeners.
void writeToApi(const Context& context, RevisionId before, RevisionId after);
/// Notifications with the same one are taken in order.
Channel fifoOf(const Framework& framework, const Notification& notification);
/// Brings the private copy that is the notification's channel up to date.
void storeCopy(const Context& context, const Notification& notification);
/// False if no lister and no private copy would show that the informer has come to it.
bool needsInforming(const Framework& framework, const Notification& notification);
void inform(const Context& context, std::size_t position);

// handlers.cpp
/// Whether a listener's handler has anything to do for the notification.
bool needsHandling(const Context& context, const Notification& notification);
/// None unless the handler's next step is to tell the queue of an event, and nothing else.
std::optional<EventInstance> nextMove(const Framework& framework, const Notification& notification);
void handle(const Context& context, std::size_t position);

// scheduling_cycle.cpp
void pop(const Context& context);
void takeSnapshot(const Context& context, Cycle& cycle);
const Attempt& attemptFor(const Framework& framework, const State& state, RevisionId pod,
                          ObjectSetId snapshot);
/// The dry run that would follow the cycle's failed attempt, or null if none would.
const DryRun* dryRunFor(const Framework& framework, const State& state, const Attempt& attempt);
/// `choice` is a feasible node, or else counts through the rejector sets for each choice of
/// victims.
void finishAttempt(const Context& context, Cycle& cycle, std::size_t choice);

// binding_cycle.cpp
/// False if the pod is not assumed: its binding has been seen already.
bool forget(const Context& context, ObjectId pod);
bool isAssumed(const State& state, ObjectId pod);
/// Assume, Reserve and Permit, which end the scheduling cycle of a pod that fits.
void assume(const Context& context, Cycle& cycle, Symbol node);
/// Whether a plugin that the pod waits for has made up its mind.
bool isPermitDecided(const Framework& framework, const State& state, const Cycle& cycle);
/// Ends the wait of a pod at Permit; false if it does not wait. `rejectors` may be empty.
bool rejectWaitingPod(const Context& context, ObjectId pod, PluginSet rejectors);
void continueBinding(const Context& context, Cycle& cycle, Step step);

// failure_handler.cpp
/// Whether the status patch of the cycle could change the pod, apart from its nomination.
bool patchesCondition(const RevisionStore& revisions, const Cycle& cycle);
/// Whether a Pop can get in between the cycle's requeue and its Done.
bool popMayOvertakeDone(const Framework& framework, const State& state, const Cycle& cycle);
void continueFailure(const Context& context, Cycle& cycle, Step step);

// eviction.cpp
/// Whether DefaultPreemption may act for the pod, as the lister has it.
bool mayPreempt(const Framework& framework, const Attempt& attempt, const Object& pod);
void startEviction(const Context& context, Cycle& cycle, const Candidate& candidate);
void continueEviction(const Context& context, Step step);

/// Marks a cycle as over. The scheduler removes it at the end of the step.
inline void finish(Cycle& cycle) {
  cycle.pod = RevisionId::None;
}

}  // namespace schedcheck
