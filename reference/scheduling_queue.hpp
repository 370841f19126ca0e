// The scheduling queue: upstream's PriorityQueue, with its nominator. Each public function is one
// hold of the queue's lock.
#pragma once

#include <functional>
#include <optional>

#include "reference/context.hpp"

namespace schedcheck {

/// How long a pod rests in the pool before the flush takes it, and how often the flush runs.
inline int poolSeconds(const Release& release) {
  return release.has(Feature::FiveMinutePool) ? 300 : 60;
}
constexpr int poolFlushPeriod = 30;

inline bool isBackingOff(const QueuedPodInfo& entry) {
  return entry.where == SubQueue::Backoff || entry.where == SubQueue::Error;
}

/// Whether a move considers a pod of the pool. Without one, it considers all.
using PreCheck = std::function<bool(QueuedPodInfo&)>;

class Queue {
 public:
  explicit Queue(const Context& context)
      : context_(context), revisions_(context.revisions), queue_(context.state.queue) {}

  void add(RevisionId pod);
  void update(RevisionId before, RevisionId after);
  void remove(RevisionId pod);
  void activate(RevisionId pod);
  void move(const EventInstance& occurrence, const PreCheck& preCheck = {});
  /// Tells the pods that make way for a nominee of a change to it.
  void moveForNominee(const EventInstance& occurrence, bool itselfToo = false);

  /// The position of the entry that pop would take.
  static std::optional<std::size_t> head(const QueueState& queue, const Release& release);
  /// None if the head was a duplicate of a pod in flight, and is dropped.
  std::optional<QueuedPodInfo> pop();
  /// AddUnschedulableIfNotPresent, up to its Done. The entry has the rejectors of the attempt,
  /// which is that of the pod `flight`.
  void requeue(QueuedPodInfo entry, ObjectId flight);
  void done(ObjectId pod);
  bool isInFlight(ObjectId pod) const { return markerOf(pod) != nullptr; }

  /// The entry's backoff has run out, and the flush finds it.
  void flushBackoff(std::size_t position);
  void flushPool();

  /// AddNominatedPod with a node of the caller's choice; an empty one ends the nomination.
  void nominate(RevisionId pod, Symbol node, bool announce = true);
  /// Ends the nomination of a pod that now takes up room on `node` as an assumed pod.
  void assumed(RevisionId pod, Symbol node);

 private:
  enum class Decision : std::uint8_t { Skip, AfterBackoff, Immediately };

  Decision decide(const QueuedPodInfo& entry, const EventInstance& occurrence);
  Decision decideFromLog(const QueuedPodInfo& entry, ObjectId flight);
  bool preEnqueue(QueuedPodInfo& entry);
  void place(QueuedPodInfo& entry, Decision decision);
  QueuedPodInfo asActive(const QueuedPodInfo& entry) const;
  void updateInFlight(InFlightItem& marker, RevisionId before, RevisionId after);
  void updateInPool(QueuedPodInfo& entry, RevisionId before, RevisionId after);
  void offer(QueuedPodInfo& entry, const EventInstance& occurrence);
  void startBackoff(QueuedPodInfo& entry) const;

  QueuedPodInfo& insert(const QueuedPodInfo& entry);
  void erase(const QueuedPodInfo* entry);
  void displaceNamesakes(RevisionId pod);
  void count(const QueuedPodInfo& entry, int change);
  QueuedPodInfo* find(RevisionId pod);
  InFlightItem* markerOf(ObjectId pod) const;
  /// False if the pod is in flight already, and is to be dropped.
  bool takeOff(RevisionId pod);
  void record(const EventInstance& occurrence);
  void append(const InFlightItem& fresh);

  Symbol nominatedNode(ObjectId pod) const;
  void refreshNomination(RevisionId before, RevisionId after);
  void announceNomineeUpdate(RevisionId before, RevisionId after);

  const Context& context_;
  const RevisionStore& revisions_;
  QueueState& queue_;
};

/// The queue's entry for a pod of this name, the one nearest to Pop; null if there is none.
const QueuedPodInfo* findEntry(const RevisionStore& revisions, const QueueState& queue,
                               RevisionId pod);

/// The other nominees of equal or higher priority, as if placed on their nodes.
ObjectSetId nomineesFor(const Framework& framework, const State& state, RevisionId pod);

}  // namespace schedcheck
