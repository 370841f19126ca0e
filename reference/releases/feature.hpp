// Intended behaviour that came or went between releases. The files in data/ say which releases
// have each feature.
#pragma once

#include <string>
#include <vector>

#include "support/named_enum.hpp"

namespace schedcheck {

// clang-format off
SCHEDCHECK_NAMED_ENUM(Feature,
  /// Hint functions are called, and events are recorded for pods in flight.
  SchedulerQueueingHints,
  /// With an empty activeQ, Pop takes pods that are still backing off.
  SchedulerPopFromBackoffQ,
  /// Victims are evicted by a goroutine, outside the scheduling cycle.
  SchedulerAsyncPreemption,
  /// A node's events reach only the pods that pass a few quick filters on that node.
  PreCheck,
  /// PreFilter may return Skip, which is otherwise an error.
  PreFilterSkip,
  /// Every Filter runs on every node, and any one with the worst code is the rejector.
  AllFiltersRun,
  /// A gated pod is considered only for the events that its gating plugin registers for.
  GatingFilter,
  /// Errors and rejections back off on separate counts.
  ErrorCounter,
  /// The nominator keeps no pod objects, so a nominated pod that is in no sub-queue reserves
  /// nothing.
  NominatorKeepsReferences,
  /// An event that no plugin registers for does not reach the queue.
  UnregisteredEventsDropped,
  /// A change to a node's annotations emits an event.
  AnnotationEvents,
  /// A pod is flushed from unschedulablePods after five minutes, rather than after one.
  FlushAfterFiveMinutes,
  /// preCheck also withholds an event because of a NoExecute taint.
  PreCheckOfEveryTaint,
  /// A plugin that registers for new nodes is also registered for changes to their taints.
  TaintFallback,
  /// A pod that waits at Permit, or has PreBind ahead, is nominated to its node.
  NominatedNodeNameForExpectation,
  /// One event handler serves both assigned and unscheduled pods.
  OnePodListener,
  /// The failure handler patches the status from the lister's copy of the pod.
  FailureFromLister,
  /// A pod that is activated from backoffQ does not run PreEnqueue again.
  ActivationSkipsPreEnqueue,
  /// A preemption makes no call for a victim that is terminating already.
  TerminatingVictimsSkipped,
  /// A preemptor whose last victim was not bound yet is activated.
  InMemoryVictimActivates,
  /// A gated pod that the flush has tried waits five minutes for the next flush.
  FlushRestartsClock,
  /// A recreated pod overwrites the entry of its name in unschedulablePods even if it is gated, and
  /// that entry is counted as not gated.
  AddOverwritesUnschedulable,
  /// A recreated pod leaves an entry of its name in activeQ or backoffQ, until both are in the same
  /// sub-queue.
  SameNameCoexists,
  /// A failed attempt ends the pod's nomination if its profile has no PostFilter plugin.
  NoPostFilterEndsNomination,
  /// A preemption leaves its last victim alone once an eviction has failed.
  FailureSparesLastVictim,
  /// A preemption cancels the PreBind of a victim, instead of deleting that pod.
  PreBindCancellation,
  /// A change to a node's declared features emits an event.
  DeclaredFeatureEvents,
  /// A pod's update that raises a request emits UpdatePodScaleUp.
  ScaleUpEvents,
  /// DynamicResources can provide an extended resource, if a DeviceClass names it.
  DeviceClassResources,
  /// NodeVolumeLimits rejects a node that lacks the driver of a volume, if the CSIDriver asks so.
  MissingDriverCheck,
  /// The PreBind plugins that allow it run side by side.
  ParallelPreBind)
// clang-format on

struct FeatureRow {
  Feature feature;
  /// The name in the files of data/, which is that of the enumerator.
  std::string key;
  /// The name that users see. For a feature gate, it is upstream's.
  std::string name;
  /// The releases in which a feature gate can turn it on and off, such as "1.28..1.33".
  std::string gated;
};

/// One row for each Feature, in that order. A feature may depend on those before it.
const std::vector<FeatureRow>& features();

}  // namespace schedcheck
