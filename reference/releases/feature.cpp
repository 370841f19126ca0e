#include "reference/releases/feature.hpp"

namespace schedcheck {

const std::vector<FeatureRow>& features() {
  using enum Feature;
  // clang-format off
  static const std::vector<FeatureRow> rows{
    {QueueingHints, "SchedulerQueueingHints",
     "Hint functions are asked, and events are logged for pods in flight", "1.32..", "1.28..1.33"},
    {PopFromBackoffQ, "SchedulerPopFromBackoffQ",
     "An idle scheduler pops pods that are still backing off", "1.33..", "1.33.."},
    {AsyncPreemption, "SchedulerAsyncPreemption",
     "Victims are evicted by a goroutine", "1.33..", "1.32.."},
    {PreCheck, "PreCheck",
     "A node's events reach only the pods that pass a quick test on it", "..1.31, 1.32.. hints off"},
    {PreFilterSkip, "PreFilterSkip", "PreFilter may answer Skip, which is otherwise an error", "1.27.."},
    {AllFiltersRun, "AllFiltersRun",
     "Every Filter runs on every node, and any one with the worst code is the rejector", "1.24..1.25"},
    {GatingFilter, "GatingFilter",
     "A gated pod hears only of the events that its gating plugin registers", "1.34.."},
    {ErrorCounter, "ErrorCounter", "Errors and rejections back off on separate counts", "1.34.."},
    {NomineeStubs, "NomineeStubs", "A nominee that is in no sub-queue takes up no room", "1.31.."},
    {UnheardEventsDropped, "UnheardEventsDropped",
     "An event that no plugin registers does not reach the queue", "1.30.."},
    {AnnotationEvents, "AnnotationEvents", "A change to a node's annotations is an event", "1.30.."},
    {FiveMinutePool, "FiveMinutePool",
     "The flush takes a pod after five minutes, rather than after one", "1.24.."},
    {PreCheckOfEveryTaint, "PreCheckOfEveryTaint",
     "preCheck also withholds an event for a NoExecute taint", "..1.23"},
    {TaintFallback, "TaintFallback",
     "A plugin that hears of new nodes also hears of their taints", "..1.36"},
    {NominationForExpectation, "NominatedNodeNameForExpectation",
     "A pod that waits at Permit, or has PreBind ahead, is nominated to its node", "1.36..", "1.36.."},
    {OnePodListener, "OnePodListener",
     "One listener has all pods; it frees the room of an assumed pod that is deleted", "1.36.."},
    {FailureFromLister, "FailureFromLister",
     "The failure handler goes on with the lister's copy of the pod, if it is the same pod", "1.36.."},
    {ActivationSkipsGate, "ActivationSkipsGate",
     "A pod that is activated from backoffQ does not pass PreEnqueue again", "1.36.."},
    {PatientEviction, "PatientEviction",
     "Victims that are leaving or gone are passed over, and the last eviction opens the gate", "1.36.."},
    {InMemoryVictimActivates, "InMemoryVictimActivates",
     "A preemptor whose last victim was not bound yet is activated", "1.37.."},
    {GatedNominees, "GatedNominees", "A pod that arrives gated keeps its nomination", "1.37.."},
    {FlushRestartsClock, "FlushRestartsClock",
     "A gated pod that the flush has tried waits five minutes for the next", "1.37.."},
    {GatedNamesakeReplaces, "GatedNamesakeReplaces",
     "A new pod replaces a namesake in the pool even if gated, and counts it as not gated", "1.36.."},
    {NamesakesCoexist, "NamesakesCoexist",
     "A new pod leaves its namesakes in activeQ and backoffQ, until they meet in one", "1.37.."},
  };
  // clang-format on
  return rows;
}

}  // namespace schedcheck
