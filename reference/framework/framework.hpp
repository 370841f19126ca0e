// The plugins of every profile, with their answers remembered by the numbers of a catalog.
#pragma once

#include <span>
#include <vector>

#include "reference/framework/dry_run_preemption.hpp"
#include "reference/framework/event_rules.hpp"
#include "reference/framework/scheduler_setup.hpp"
#include "reference/framework/step_log.hpp"

namespace schedcheck {

class Framework {
 public:
  /// Both must outlive it.
  Framework(const SchedulerSetup& setup, const RevisionStore& revisions)
      : setup_(setup), revisions_(revisions) {}

  const SchedulerSetup& setup() const { return setup_; }
  const RevisionStore& revisions() const { return revisions_; }
  /// For a pod of this scheduler.
  const Profile& profileOf(RevisionId pod) const;

  /// The revision that stands for all those that no plugin can tell from this pending pod.
  RevisionId asPluginsSee(RevisionId pod) const;

  const Attempt& attempt(const AttemptKey& key) const;
  const DryRun& dryRun(const Attempt& attempt) const;

  /// One plugin at any point but PreFilter. For a point that concerns a node, `node` names it.
  Status ask(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
             ObjectSetId snapshot, ObjectSetId listers) const;
  bool activates(RevisionId pod, RevisionId other, ObjectSetId snapshot, ObjectSetId listers) const;
  bool activatesOnCopy(Kind copy, RevisionId pod, RevisionId before, RevisionId after,
                       ObjectSetId cache, ObjectSetId listers) const;
  bool passesPreCheck(RevisionId pod, RevisionId node, ObjectSetId cache) const;
  bool isAffine(RevisionId pod, RevisionId other, ObjectSetId listers) const;
  /// Upstream's isPodUpdated.
  bool isUpdated(RevisionId before, RevisionId after) const;
  /// What plugins can see beside the snapshot once no informer and no private copy lags.
  ObjectSetId listersInStepWith(ObjectSetId api) const;

  HintAnswers hints(RevisionId pod, PluginSet rejectors, const EventInstance& occurrence,
                    ObjectSetId listers) const;
  /// The plugins with a registration that matches the event.
  PluginSet subscribers(const Profile& profile, ClusterEvent event) const;
  /// Whether the event gets as far as the queue.
  bool isOfInterest(ClusterEvent event) const;
  /// The events of an add, an update or a delete. Those of a pod carry its scope.
  const std::vector<ClusterEvent>& eventsOf(RevisionId before, RevisionId after) const;
  /// Those of them that a handler tells the queue of.
  const std::vector<ClusterEvent>& movesOf(RevisionId before, RevisionId after) const;

 private:
  template <std::size_t Size>
  using Key = std::array<std::uint32_t, Size>;

  const SchedulerSetup& setup_;
  const RevisionStore& revisions_;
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
  Memo<Key<2>, std::vector<ClusterEvent>> events_;
  Memo<Key<2>, std::vector<ClusterEvent>> moves_;
  DenseMemo<RevisionId> asSeen_;
};

}  // namespace schedcheck
