// The plugins of every profile, with their answers remembered by the numbers of a catalog.
#pragma once

#include <span>
#include <vector>

#include "reference/framework/event_rules.hpp"
#include "reference/framework/dry_run_preemption.hpp"
#include "reference/framework/step_log.hpp"
#include "reference/framework/configured_scheduler.hpp"

namespace schedcheck {

class Framework {
 public:
  /// Both must outlive it.
  Framework(const Setup& setup, const Catalog& catalog) : setup_(setup), catalog_(catalog) {}

  const Setup& setup() const { return setup_; }
  const Catalog& catalog() const { return catalog_; }
  /// For a pod of this scheduler.
  const Profile& profileOf(RevId pod) const;

  /// The revision that stands for all those that no plugin can tell from this pending pod.
  RevId asPluginsSee(RevId pod) const;

  const Attempt& attempt(const AttemptKey& key) const;
  const DryRun& dryRun(const Attempt& attempt) const;

  /// One plugin at any point but PreFilter. For a point that concerns a node, `node` names it.
  Status ask(Point point, PluginId plugin, RevId pod, Symbol node, ViewId snapshot,
             ViewId listers) const;
  bool activates(RevId pod, RevId other, ViewId snapshot, ViewId listers) const;
  bool activatesOnCopy(Kind copy, RevId pod, RevId before, RevId after, ViewId cache,
                       ViewId listers) const;
  bool passesPreCheck(RevId pod, RevId node, ViewId cache) const;
  bool isAffine(RevId pod, RevId other, ViewId listers) const;
  /// Upstream's isPodUpdated.
  bool isUpdated(RevId before, RevId after) const;
  /// What plugins can see beside the snapshot once no informer and no private copy lags.
  ViewId listersInStepWith(ViewId api) const;

  HintAnswers hints(RevId pod, PluginSet rejectors, const Occurrence& occurrence,
                    ViewId listers) const;
  /// The plugins with a registration that matches the event.
  PluginSet subscribers(const Profile& profile, Event event) const;
  /// Whether the event gets as far as the queue.
  bool isOfInterest(Event event) const;
  /// The events of an add, an update or a delete. Those of a pod carry its scope.
  const std::vector<Event>& eventsOf(RevId before, RevId after) const;
  /// Those of them that a handler tells the queue of.
  const std::vector<Event>& movesOf(RevId before, RevId after) const;

 private:
  template <std::size_t Size>
  using Key = std::array<std::uint32_t, Size>;

  const Setup& setup_;
  const Catalog& catalog_;
  Memo<AttemptKey, Attempt> attempts_;
  Memo<AttemptKey, DryRun> dryRuns_;
  Memo<Key<5>, Status> answers_;
  Memo<Key<4>, bool> activations_;
  Memo<Key<6>, bool> copyActivations_;
  Memo<Key<3>, bool> preChecks_;
  Memo<Key<3>, bool> affinities_;
  Memo<Key<2>, bool> updates_;
  Memo<Key<6>, HintAnswers> hints_;
  Memo<Key<2>, PluginSet> subscribers_;
  Memo<Key<2>, std::vector<Event>> events_;
  Memo<Key<2>, std::vector<Event>> moves_;
  DenseMemo<RevId> asSeen_;
};

}  // namespace schedcheck
