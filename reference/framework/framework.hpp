// pkg/scheduler/framework/runtime/framework.go: the one place where the reference calls plugins.
// Plugins are pure, and a search asks the same question millions of times, so every answer is
// memoized by the ids of its arguments. All functions may be called from several threads.
#pragma once

#include <span>
#include <vector>

#include "reference/framework/dry_run_preemption.hpp"
#include "reference/framework/event_rules.hpp"
#include "reference/framework/scheduler_setup.hpp"
#include "reference/framework/step_log.hpp"

namespace schedcheck {

/// One call of a plugin. `node` is empty where its extension point concerns no node.
struct PluginCall {
  PluginId plugin{};
  RevisionId pod{};
  Symbol node;
  ObjectSetId snapshot{};
  ObjectSetId listers{};
};

/// One way to go on with a pod that fits: a node, and what each plugin's Reserve would do there.
struct Reservation {
  Symbol node;
  /// Its position among those for the same node.
  std::size_t variant = 0;
  std::vector<std::pair<PluginId, InternedEffects>> effects = {};
};

/// Returns why the attempt has rejected each node, and the same as the protocol has it.
SmallVector<HostCall> nodeStatusesOf(const Profile& profile, const Attempt& attempt);
Value nodeStatusesIn(std::span<const HostCall> calls);

class Framework {
 public:
  /// Both arguments must outlive the framework.
  Framework(const SchedulerSetup& setup, const RevisionStore& revisions)
      : setup_(setup), revisions_(revisions) {}

  const SchedulerSetup& setup() const { return setup_; }
  const RevisionStore& revisions() const { return revisions_; }
  /// Upstream's frameworkForPod, without the plugins that have nothing to do with this pod. The pod
  /// must be one of this scheduler's.
  const Profile& profileOf(RevisionId pod) const;

  /// Returns one revision for all those that no plugin can tell from this pending pod. It has no
  /// PodScheduled condition unless a plugin reads that, so the scheduler's own status patch causes
  /// no new attempt to be computed.
  RevisionId asPluginsSee(RevisionId pod) const;

  /// Returns the pod as the API server stores it once it is bound to the node, among these objects.
  RevisionId asBound(RevisionId pod, Symbol node, ObjectSetId api) const;

  /// The cache's RemovePod or RemoveNode.
  ObjectSetId removeFromCache(ObjectSetId cache, ObjectId object) const;

  /// Runs PreFilter and Filter (find_nodes.hpp).
  const Attempt& attempt(const AttemptKey& key) const;
  /// Chooses victims after a failed attempt (dry_run_preemption.hpp).
  const DryRun& dryRun(const Attempt& attempt) const;

  /// Runs one plugin at any extension point but PreFilter. `node` is empty where the point concerns
  /// no node.
  Status runPlugin(ExtensionPoint point, PluginId plugin, RevisionId pod, Symbol node,
                   ObjectSetId snapshot, ObjectSetId listers, bool podIsGone = false) const;
  /// Runs the PostFilter of a plugin other than DefaultPreemption.
  Status runPostFilter(PluginId plugin, const Attempt& attempt) const;

  // effects.cpp

  /// Returns the effects of a call at any hook but Reserve and PostFilter.
  const InternedEffects& effects(Hook hook, const PluginCall& call, ObjectSetId api) const;
  const InternedEffects& postFilterEffects(PluginId plugin, const Attempt& attempt,
                                           ObjectSetId api) const;
  /// Returns the ways to go on after a feasible attempt, if some Reserve of the profile has
  /// effects.
  const std::vector<Reservation>& reservations(const Attempt& attempt) const;

  /// Returns what comes of these calls of hosted plugins. It is in host_calls.cpp.
  const HostOutcome& callHost(const PluginHost& host, const HostRequest& request,
                              const HostView& view) const;

  /// Whether a Permit plugin of `pod` activates the `other` pod.
  bool activates(RevisionId pod, RevisionId other, ObjectSetId snapshot, ObjectSetId listers) const;
  /// Whether the handler of a plugin cache activates the pod after this change.
  bool activatesOnCacheUpdate(Kind pluginCache, RevisionId pod, RevisionId before, RevisionId after,
                              ObjectSetId listers) const;
  /// These two are the filters of older releases; see preCheckFor.
  bool passesPreCheck(RevisionId pod, RevisionId node, ObjectSetId cache) const;
  bool isAffine(RevisionId pod, RevisionId other, ObjectSetId listers) const;
  /// Whether the pod has changed beyond its status, which older releases ask of an update.
  bool isPodUpdated(RevisionId before, RevisionId after) const;
  /// Returns what State::listers holds once the informers and the plugin caches have caught up with
  /// these objects.
  ObjectSetId listersInStepWith(ObjectSetId api) const;

  /// Calls the hint of each registration of the rejectors that matches the event.
  HintAnswers hints(RevisionId pod, PluginSet rejectors, const EventInstance& event,
                    ObjectSetId listers) const;
  /// Returns the plugins that have a registration which matches the event.
  PluginSet subscribers(const Profile& profile, ClusterEvent event) const;
  /// Whether the queue looks at the event at all, which it does if any plugin of any profile
  /// registers for it.
  bool isEventOfInterest(ClusterEvent event) const;
  /// Returns the events of an add, an update or a delete. The event of a pod says whether the pod
  /// is assigned.
  const std::vector<ClusterEvent>& eventsOf(RevisionId before, RevisionId after) const;
  /// Returns those of these events that an event handler sends to the queue.
  const std::vector<ClusterEvent>& movesOf(RevisionId before, RevisionId after) const;

 private:
  template <std::size_t Size>
  using Key = std::array<std::uint32_t, Size>;

  struct RequestHash {
    std::uint64_t operator()(const HostRequest& request) const;
  };

  /// Returns the node of the snapshot, or a blank one if it has gone.
  Value nodeIn(ObjectSetId snapshot, Symbol node) const;
  bool hasMissedPreFilter(PluginId plugin, const Attempt& attempt) const;
  Circumstances afterFailure(PluginId plugin, const Attempt& attempt) const;
  std::vector<InternedEffects> outcomesOf(PluginCycle& cycle, Hook hook, const Value& node,
                                          ObjectSetId api) const;

  const SchedulerSetup& setup_;
  const RevisionStore& revisions_;
  DenseMemo<const Profile*> profiles_;
  Memo<Key<2>, Profile> narrowedProfiles_;
  Memo<Key<6>, InternedEffects> effects_;
  Memo<Key<6>, InternedEffects> postFilterEffects_;
  Memo<Key<5>, Status> postFilters_;
  Memo<AttemptKey, std::vector<Reservation>> reservations_;
  Memo<AttemptKey, Attempt> attempts_;
  Memo<AttemptKey, DryRun> dryRuns_;
  Memo<Key<5>, Status> answers_;
  Memo<Key<4>, bool> activations_;
  Memo<Key<5>, bool> cacheActivations_;
  Interner<HostRequest, RequestHash> hostRequests_;
  Memo<Key<6>, HostOutcome> hostOutcomes_;
  Memo<Key<3>, bool> preChecks_;
  Memo<Key<3>, bool> affinities_;
  Memo<Key<2>, bool> updates_;
  Memo<Key<6>, HintAnswers> hints_;
  Memo<Key<2>, PluginSet> subscribers_;
  Memo<Key<2>, std::vector<ClusterEvent>> events_;
  Memo<Key<2>, std::vector<ClusterEvent>> moves_;
  Memo<Key<2>, RevisionId> labelled_;
  Memo<Key<2>, ObjectSetId> removals_;
  DenseMemo<RevisionId> asSeen_;
};

}  // namespace schedcheck
