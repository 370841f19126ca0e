// The scheduling queue, after pkg/scheduler/backend/queue. Each public function is atomic here, as
// upstream's lock makes most of them. Upstream's Pop and Done take only activeQ's lock, and can run
// in the middle of another call; we model that only for B34. The object is just a handle: all that
// it changes is in State::queue.
//
// Our functions have the names that upstream's have in 1.36. In 1.37 the queue also holds pod
// groups, which are not modelled, and some names have changed. The comments give those.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

#include "reference/context.hpp"

namespace schedcheck {

/// How long a pod stays in unschedulablePods before the flush moves it.
inline int podMaxInUnschedulablePodsSeconds(const Release& release) {
  return release.lacks(Feature::FlushAfterFiveMinutes) ? 60 : 300;
}
/// How often that flush runs, in seconds.
constexpr int unschedulableFlushPeriod = 30;

/// Whether the pod is in backoffQ.
inline bool isBackingOff(const QueuedPodInfo& entry) {
  return entry.where == SubQueue::Backoff || entry.where == SubQueue::Error;
}

/// Returns the entry of a pod that is not in any sub-queue yet.
inline QueuedPodInfo newEntry(RevisionId pod, PluginSet rejectors = 0, PluginSet pending = 0,
                              Backoff backoff = {}) {
  return {pod, {}, rejectors, pending, 0, backoff, 0, 0, false, 0, false};
}

/// For how many plugins the metric scheduler_unschedulable_pods counts the pod.
inline int countReasons(const QueuedPodInfo& entry) {
  return std::max(std::popcount(entry.rejectors), int{entry.clearedRejectors});
}

/// What the gauges would be if they were counted afresh.
inline Gauges countGauges(const QueueState& queue) {
  Gauges sizes{};
  for (const QueuedPodInfo& entry : queue.entries) {
    if (entry.where == SubQueue::Unschedulable) {
      ++(entry.gatingPlugin != 0 ? sizes.gated : sizes.unschedulable);
    } else {
      ++(entry.where == SubQueue::Active ? sizes.active : sizes.backoff);
    }
    if (queue.keepsBooks)
      sizes.reasons = static_cast<std::int16_t>(sizes.reasons + countReasons(entry));
  }
  return sizes;
}

/// Upstream's PreEnqueueCheck: a move considers only the unschedulable pods for which it is true.
using PreCheck = std::function<bool(QueuedPodInfo&)>;

class PriorityQueue {
 public:
  explicit PriorityQueue(const Context& context)
      : context_(context),
        release_(context.release),
        revisions_(context.revisions),
        queue_(context.state.queue) {}

  // scheduling_queue.cpp

  void add(RevisionId pod);
  void update(RevisionId oldPod, RevisionId newPod);
  /// Upstream's Delete.
  void remove(RevisionId pod);
  void activate(RevisionId pod);
  /// Returns the position of the entry that Pop would take, or nothing if Pop would block.
  static std::optional<std::size_t> head(const QueueState& queue, const Release& release);
  /// Returns nothing if the head is a duplicate of a pod in flight, which is dropped.
  std::optional<QueuedPodInfo> pop();
  /// Requeues a pod after a failed attempt. `inFlightAs` is the UID whose in-flight events count.
  /// The caller has to call done().
  void addUnschedulableIfNotPresent(QueuedPodInfo entry, ObjectId inFlightAs);
  void moveAllToActiveOrBackoffQueue(const EventInstance& event, const PreCheck& preCheck = {});
  /// Flushes the one entry at this position, whose backoff has run out.
  void flushBackoffQCompleted(std::size_t position);
  void flushUnschedulablePodsLeftover();
  /// The step Gate: `plugin` is the one that has gated the pod at this position.
  void settleGate(std::size_t position, PluginId plugin);

  // in_flight_events.cpp

  void done(ObjectId pod);
  bool isInFlight(ObjectId pod) const { return markerOf(pod) != nullptr; }

  // nominator.cpp

  /// Nominates the pod for the node, in place of any earlier one. An empty node ends the
  /// nomination.
  void addNominatedPod(RevisionId pod, Symbol node);
  /// The same, for a NominatingInfo with ModeOverride.
  void overrideNomination(RevisionId pod, Symbol node);
  /// `assumedOn` is the node that the pod now occupies as an assumed pod, if it does.
  void deleteNominatedPodIfExists(RevisionId pod, Symbol assumedOn = {});

 private:
  enum class QueueingStrategy : std::uint8_t { Skip, AfterBackoff, Immediately };

  // scheduling_queue.cpp
  QueueingStrategy isPodWorthRequeuing(const QueuedPodInfo& entry, const EventInstance& event);
  Status runPreEnqueuePlugin(PluginId id, RevisionId pod) const;
  bool runPreEnqueuePlugins(QueuedPodInfo& entry);
  void moveToActiveQ(QueuedPodInfo& entry, bool skipsPreEnqueue = false);
  void moveToBackoffQ(QueuedPodInfo& entry);
  void requeuePodWithQueueingStrategy(QueuedPodInfo& entry, QueueingStrategy strategy);
  void updateUnschedulablePod(QueuedPodInfo& entry, RevisionId oldPod, RevisionId newPod);
  bool reachesGatedPod(const QueuedPodInfo& entry, ClusterEvent event) const;

  // sub_queues.cpp
  QueuedPodInfo& insert(const QueuedPodInfo& entry);
  void erase(const QueuedPodInfo* entry);
  QueuedPodInfo* findByName(RevisionId pod);
  QueuedPodInfo* findByUid(RevisionId pod);
  void dropOverwrittenEntries(RevisionId pod);
  void addToGauge(const QueuedPodInfo& entry, int change);
  void recount(const QueuedPodInfo& asCounted, const QueuedPodInfo& entry);
  void startBackoff(QueuedPodInfo& entry) const;

  // in_flight_events.cpp
  InFlightItem* markerOf(ObjectId pod) const;
  bool movePodToInFlight(RevisionId pod);
  void addEventIfAnyInFlight(const EventInstance& event);
  bool addEventsIfPodInFlight(RevisionId oldPod, RevisionId newPod);
  void appendEvent(const InFlightItem& event);
  QueueingStrategy determineSchedulingHintForInFlightPod(const QueuedPodInfo& entry,
                                                         ObjectId inFlightAs);

  // nominator.cpp
  Symbol nominatedNode(ObjectId pod) const;
  void updateNominatedPod(RevisionId oldPod, RevisionId newPod);
  void setNomination(RevisionId pod, Symbol node, Symbol occupied);

  // history.cpp
  bool makeRoomForName(const QueuedPodInfo& entry);
  void recordMoveRequest();
  void clearMoveRequest();
  void leakMarker(InFlightItem& marker);
  void leakReason();
  void nominateNowhere(RevisionId pod);

  // mutants.cpp
  void keepOldTimestamp(QueuedPodInfo& entry);
  static void blindNextMarker(SmallVector<InFlightItem>& later);

  const Context& context_;
  const Release& release_;
  const RevisionStore& revisions_;
  QueueState& queue_;
};

/// Returns the queue's entry with the pod's name, or null. Of several, which can only be those of a
/// deleted and a recreated pod, it returns the one that is nearest to being popped.
const QueuedPodInfo* findEntry(const RevisionStore& revisions, const QueueState& queue,
                               RevisionId pod);

/// Returns the other nominated pods whose priority is at least that of `pod`, each as if it were
/// assigned to its nominated node. These are the pods of upstream's addGENominatedPods.
ObjectSetId nominatedPodsFor(const Framework& framework, const State& state, RevisionId pod);

}  // namespace schedcheck
