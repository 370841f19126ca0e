// What can still happen from one state on. Its main use is to tell that an event will never requeue
// a pod, because every hint will skip it for every version that the pod may yet have.
#pragma once

#include <optional>

#include "checker/reduction/world_facts.hpp"
#include "reference/framework/framework.hpp"

namespace schedcheck {

/// What the environment has left in one run.
struct Budget {
  /// The number of changes and injected faults that may still come.
  int changes = 0;
  /// The objects that it may write at no cost, such as the pods that have yet to arrive.
  ObjectMask freeWrites = 0;
  /// The pending pods that have yet to arrive, as bits of PossibleWrites::pendingPods.
  std::uint64_t arrivals = 0;
};

/// The part of an outlook that all states of a search share.
class HintForecast {
 public:
  /// Both arguments must outlive it. Without `asksHints`, it goes by registrations alone.
  HintForecast(const Framework& framework, const WorldFacts& facts, bool asksHints);

  /// The plugins that are taken to be the only ones ever to reject or gate a pod, so that no
  /// other's hint is asked. A search that meets another one has to start again with that one added.
  PluginSet rejectors = ~PluginSet{0};

 private:
  friend class Outlook;

  /// The pod without what the scheduler writes to its status, or None if it is not pending.
  RevisionId withoutStatus(RevisionId pod) const;
  /// The plugins that say Queue for the pod as it is, or as one change can make it.
  PluginSet queueingAfterChange(RevisionId pod, const EventInstance& event,
                                ObjectSetId listers) const;

  const Framework& framework_;
  const WorldFacts& facts_;
  bool asksHints_;
  /// The plugins that run at PreEnqueue.
  PluginSet gates_ = 0;
  PluginSet listerReaders_ = 0;
  DenseMemo<RevisionId> withoutStatus_;
  Memo<std::array<std::uint32_t, 5>, PluginSet> queueing_;
};

class Outlook {
 public:
  /// The forecast and the state must outlive it, and the state must not change meanwhile.
  Outlook(const HintForecast& forecast, const State& now, Budget left)
      : state(now), budget(left), forecast_(forecast) {}

  /// The pods that one of these plugins may requeue for the event, now or later.
  ObjectMask mayRequeue(const EventInstance& event, PluginSet plugins = ~PluginSet{0}) const;
  /// The objects that the environment may still write.
  ObjectMask writable() const {
    return budget.freeWrites | (budget.changes > 0 ? forecast_.facts_.changed : 0);
  }

  const State& state;
  const Budget budget;

 private:
  struct Version {
    RevisionId pod;
    /// Whether a change can still be made to this version.
    bool mayChange;
  };

  const SmallVector<Version, 8>& versions() const;
  bool areListersFinal() const;
  PluginSet remainingRejectors() const;

  const HintForecast& forecast_;
  mutable std::optional<SmallVector<Version, 8>> versions_;
  mutable std::optional<PluginSet> rejectors_;
};

}  // namespace schedcheck
