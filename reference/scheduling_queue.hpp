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

inline bool isBackingOff(const Entry& entry) {
  return entry.where == SubQueue::Backoff || entry.where == SubQueue::Error;
}

/// Whether a move considers a pod of the pool. Without one, it considers all.
using PreCheck = std::function<bool(Entry&)>;

class Queue {
 public:
  explicit Queue(const Context& context)
      : context_(context), catalog_(context.catalog), queue_(context.state.queue) {}

  void add(RevId pod);
  void update(RevId before, RevId after);
  void remove(RevId pod);
  void activate(RevId pod);
  void move(const Occurrence& occurrence, const PreCheck& preCheck = {});
  /// Tells the pods that make way for a nominee of a change to it.
  void moveForNominee(const Occurrence& occurrence, bool itselfToo = false);

  /// The position of the entry that pop would take.
  static std::optional<std::size_t> head(const QueueState& queue, const Release& release);
  /// None if the head was a duplicate of a pod in flight, and is dropped.
  std::optional<Entry> pop();
  /// AddUnschedulableIfNotPresent, up to its Done. The entry has the rejectors of the attempt,
  /// which is that of the pod `flight`.
  void requeue(Entry entry, SlotId flight);
  void done(SlotId pod);
  bool isInFlight(SlotId pod) const { return markerOf(pod) != nullptr; }

  /// The entry's backoff has run out, and the flush finds it.
  void flushBackoff(std::size_t position);
  void flushPool();

  /// AddNominatedPod with a node of the caller's choice; an empty one ends the nomination.
  void nominate(RevId pod, Symbol node, bool announce = true);
  /// Ends the nomination of a pod that now takes up room on `node` as an assumed pod.
  void assumed(RevId pod, Symbol node);

 private:
  enum class Decision : std::uint8_t { Skip, AfterBackoff, Immediately };

  Decision decide(const Entry& entry, const Occurrence& occurrence);
  Decision decideFromLog(const Entry& entry, SlotId flight);
  bool preEnqueue(Entry& entry);
  void place(Entry& entry, Decision decision);
  Entry asActive(const Entry& entry) const;
  void updateInFlight(Record& marker, RevId before, RevId after);
  void updateInPool(Entry& entry, RevId before, RevId after);
  void offer(Entry& entry, const Occurrence& occurrence);
  void startBackoff(Entry& entry) const;

  Entry& insert(const Entry& entry);
  void erase(const Entry* entry);
  void displaceNamesakes(RevId pod);
  void count(const Entry& entry, int change);
  Entry* find(RevId pod);
  Record* markerOf(SlotId pod) const;
  /// False if the pod is in flight already, and is to be dropped.
  bool takeOff(RevId pod);
  void record(const Occurrence& occurrence);
  void append(const Record& fresh);

  Symbol nominatedNode(SlotId pod) const;
  void refreshNomination(RevId before, RevId after);
  void announceNomineeUpdate(RevId before, RevId after);

  const Context& context_;
  const Catalog& catalog_;
  QueueState& queue_;
};

/// The queue's entry for a pod of this name, the one nearest to Pop; null if there is none.
const Entry* findEntry(const Catalog& catalog, const QueueState& queue, RevId pod);

/// The other nominees of equal or higher priority, as if placed on their nodes.
ViewId nomineesFor(const Framework& framework, const State& state, RevId pod);

}  // namespace schedcheck
