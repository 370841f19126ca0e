#include "checker/explore/partial_order.hpp"

#include <algorithm>

#include "model/api/topology_labels.hpp"
#include "reference/actors.hpp"

namespace schedcheck {
namespace {

/// Returns the plugins that may be the pod's rejectors when one of its present cycles requeues it.
PluginSet futureRejectors(const Framework& framework, const State& state, RevisionId pod) {
  PluginSet plugins = 0;
  for (const Cycle& cycle : state.cycles) {
    if (framework.revisions().objectIdOf(cycle.pod) != framework.revisions().objectIdOf(pod))
      continue;
    if (cycle.next == StepKind::Snapshot || cycle.next == StepKind::Attempt) return ~PluginSet{0};
    plugins |= cycle.rejectors | cycle.waitingFor;
    if (cycle.next == StepKind::Permit) plugins |= only(framework.profileOf(pod).preemption);
  }
  return plugins;
}

bool isOfPods(const Notification& notification) {
  return notification.channel == toIndex(Kind::Pod);
}

Step stepOf(StepKind action, std::size_t actor) {
  return {action, static_cast<std::uint16_t>(actor)};
}

bool isQueued(const RevisionStore& revisions, const State& state, ObjectId pod) {
  return std::ranges::any_of(state.queue.entries, [&](const QueuedPodInfo& entry) {
    return revisions.objectIdOf(entry.pod) == pod;
  });
}

std::ptrdiff_t cyclesOf(const RevisionStore& revisions, const State& state, ObjectId pod) {
  return std::ranges::count_if(
      state.cycles, [&](const Cycle& one) { return revisions.objectIdOf(one.pod) == pod; });
}

}  // namespace

Independence::Independence(const Framework& framework, const WorldFacts& facts)
    : framework_(framework),
      revisions_(framework.revisions()),
      facts_(facts),
      nominates_(facts.highestPriority > facts.lowestPriority) {
  const Release& release = framework.setup().release;
  // Under the two defects it matters that an event is in inFlightEvents, whatever the hints say.
  hintsDecide_ = !nominates_ && !facts.recreation && release.has(Feature::SchedulerQueueingHints) &&
                 !release.has(Feature::PreCheck) && !release.anyEventMayRequeue() &&
                 !release.skippedEventsMatter() && !framework.setup().readsScheduledCondition;
  const SchedulerSetup& setup = framework.setup();
  isPlain_ = hintsDecide_ && !setup.listsPendingPods && setup.pluginCaches.empty() &&
             !release.failureHandlerIsAsync() && !release.podMayBeQueuedTwice() &&
             std::ranges::all_of(setup.profiles, [](const Profile& profile) {
               return profile.at(ExtensionPoint::Permit).empty();
             });
}

/// Whether what plugins see beside the snapshot will never change again.
bool Independence::areListersFinal(const State& state, RemainingBudget budget) const {
  const SchedulerSetup& setup = framework_.setup();
  return !setup.listsPendingPods && setup.pluginCaches.empty() &&
         !(budget.changes && facts_.listerChange) &&
         std::ranges::all_of(state.informers, [](const Notification& one) {
           return isOfPods(one) || one.channel == toIndex(Kind::Node);
         });
}

/// Whether only its own cycles will write to a pending pod from now on.
bool Independence::arePodsFinal(RemainingBudget budget) const {
  return !nominates_ && !(budget.changes && facts_.ownChange);
}

/// Whether each hint will give the same answer about an event whenever it is asked.
bool Independence::areHintsFinal(const State& state, RemainingBudget budget) const {
  return hintsDecide_ && arePodsFinal(budget) && areListersFinal(state, budget);
}

/// Whether the cache will never change again. The one pending pod is exempt, because it is never
/// requeued once the cache has it for good.
bool Independence::isCacheFinal(const State& state, RemainingBudget budget) const {
  const auto isOwn = [&](const Notification& one) {
    return !facts_.pendingPods.empty() &&
           revisions_.objectIdOf(one.latest()) == revisions_.objectIdOf(facts_.pendingPods.front());
  };
  const auto isWritten = [&](const Notification& one) {
    return isOwn(one) || (one.progress > 0 && nextMove(framework_, one) &&
                          !framework_.setup().release.nodeDeleteMovesBeforeCacheWrite());
  };
  return isPlain_ && !budget.changes && !facts_.secondPendingPod && !facts_.victims &&
         std::ranges::all_of(state.informers, isOwn) &&
         std::ranges::all_of(state.listeners, isWritten);
}

/// Returns every version of every pending pod that exists or will exist, as plugins see it. This is
/// complete only once the hints are final.
Independence::PendingPods Independence::pendingPodVersions(const State& state,
                                                           RemainingBudget budget) const {
  PendingPods all;
  const auto add = [&](RevisionId copy) {
    const RevisionId pod = asPluginsSee_->get(toIndex(copy), [&] {
      const Revision& one = revisions_[copy];
      const bool isPending = one.isPending() && framework_.setup().profileOf(one) != nullptr;
      return isPending ? framework_.asPluginsSee(copy) : RevisionId::None;
    });
    if (pod != RevisionId::None && std::ranges::count(all, pod) == 0) all.push_back(pod);
  };
  for (const RevisionId pod : revisions_.contents(state.podLister)) add(pod);
  for (const QueuedPodInfo& entry : state.queue.entries) add(entry.pod);
  for (const InFlightItem& item : state.queue.inFlightEvents) add(item.after);
  for (const Cycle& cycle : state.cycles) {
    add(cycle.pod);
    add(cycle.requeued);
  }
  for (const auto* fifos : {&state.informers, &state.listeners}) {
    for (const Notification& one : *fifos) add(one.after);
  }
  if (budget.arrivals) std::ranges::for_each(facts_.pendingPods, add);
  return all;
}

/// Returns the plugins that may still reject the one pending pod, once the cache is final. One
/// version of the pod can be requeued with the rejectors of another.
PluginSet Independence::finalRejectors(const State& state, const PendingPods& pods) const {
  const Profile& profile = framework_.profileOf(pods.front());
  PluginSet rejectors = 0;
  for (const ExtensionPoint point :
       {ExtensionPoint::PreEnqueue, ExtensionPoint::PostFilter, ExtensionPoint::Reserve}) {
    for (const PluginId id : profile.at(point)) rejectors |= only(id);
  }
  const auto addAttempt = [&](RevisionId pod, ObjectSetId snapshot) {
    for (const PluginSet set : attemptFor(framework_, state, pod, snapshot).rejectors)
      rejectors |= set;
  };
  for (const QueuedPodInfo& entry : state.queue.entries) rejectors |= entry.rejectors;
  for (const Cycle& cycle : state.cycles) {
    rejectors |= cycle.rejectors;
    if (cycle.next == StepKind::Attempt) addAttempt(cycle.pod, cycle.snapshot);
  }
  const ObjectId slot = revisions_.objectIdOf(pods.front());
  const ObjectSetId others = revisions_.lookUp(state.cache, slot) == RevisionId::None
                                 ? state.cache
                                 : revisions_.replace(state.cache, slot, RevisionId::None);
  for (const RevisionId pod : pods) addAttempt(pod, others);
  return rejectors;
}

/// Whether none of these plugins will ever requeue a pod for the event.
bool Independence::isSkipped(const State& state, RemainingBudget budget, const EventInstance& event,
                             PluginSet plugins) const {
  const PendingPods pods = pendingPodVersions(state, budget);
  PluginSet queue = 0;
  for (const RevisionId pod : pods)
    queue |= framework_.hints(pod, ~PluginSet{0}, event, state.listers).queue & plugins;
  return queue == 0 || (isCacheFinal(state, budget) && (queue & finalRejectors(state, pods)) == 0);
}

/// Whether the cycle's next step touches nothing that another actor may still touch.
bool Independence::isLocal(const State& state, const Cycle& cycle, RemainingBudget budget) const {
  if (cycle.announces) return false;
  const Revision& pod = revisions_[cycle.pod];
  const bool neverNominated = pod.priority <= facts_.lowestPriority;
  const auto isIt = [&](RevisionId other) {
    return other != RevisionId::None && revisions_.objectIdOf(other) == pod.objectId;
  };
  // The cycle is alone if no goroutine runs or can start, and the environment will write no pod and
  // no node.
  const auto isAlone = [&] {
    return !budget.changes && !nominates_ && !cycle.binding && state.cycles.size() == 1 &&
           std::ranges::none_of(revisions_.contents(state.api),
                                [&](RevisionId id) { return revisions_[id].preempted; });
  };
  switch (cycle.next) {
    case StepKind::Snapshot:
      return !pod.terminating && state.assumed.empty() &&
             std::ranges::all_of(state.informers,
                                 [&](const Notification& one) {
                                   return isOfPods(one) && revisions_[one.before].node.empty() &&
                                          revisions_[one.after].node.empty();
                                 }) &&
             std::ranges::all_of(state.listeners,
                                 [&](const Notification& one) {
                                   return one.channel == unscheduledPods ||
                                          (one.progress > 0 && nextMove(framework_, one) &&
                                           one.after != RevisionId::None);
                                 }) &&
             isAlone();
    // Where no pod is ever nominated, a failing attempt reads only its snapshot and the listers.
    case StepKind::Attempt: {
      if (nominates_ || !areListersFinal(state, budget)) return false;
      const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
      return attempt.feasible.empty() && attempt.rejectors.size() == 1;
    }
    // Lookup reads the lister's copy of the pod, so that copy must be final.
    case StepKind::Lookup:
      return arePodsFinal(budget) && std::ranges::count_if(state.cycles, isIt, &Cycle::pod) == 1 &&
             !cycle.binding && std::ranges::none_of(state.informers, [&](const Notification& one) {
               return isIt(one.before) || isIt(one.after);
             });
    // Nominate does nothing for a pod that is never nominated.
    case StepKind::Nominate: return neverNominated && !state.queue.keepsBooks;
    // Patch is local if it does nothing, or is the only writer of pods.
    case StepKind::Patch: {
      if (cycle.requeued == RevisionId::None) return false;
      if (neverNominated && !patchesCondition(revisions_, cycle)) return true;
      const Revision* stored = revisions_.find(revisions_.lookUp(state.api, pod.objectId));
      return stored == nullptr || !stored->node.empty() || (!budget.arrivals && isAlone());
    }
    case StepKind::Done:
    case StepKind::Bind: return isLocalBinding(state, cycle, budget);
    default: return false;
  }
}

/// Done is local if nothing else will ask whether the pod is in flight. Bind also writes the pod,
/// so it must be the only writer of pods.
bool Independence::isLocalBinding(const State& state, const Cycle& cycle,
                                  RemainingBudget budget) const {
  const ObjectId slot = revisions_.objectIdOf(cycle.pod);
  const auto concerns = [&](const Notification& one) {
    return revisions_.objectIdOf(one.latest()) == slot && !hasNoEffect(state, budget, one);
  };
  if (!isPlain_ || !arePodsFinal(budget) || isQueued(revisions_, state, slot) ||
      cyclesOf(revisions_, state, slot) > 1 || std::ranges::any_of(state.informers, concerns) ||
      std::ranges::any_of(state.listeners, concerns))
    return false;
  return cycle.next == StepKind::Done ||
         (!budget.changes && !facts_.secondPendingPod && bindsWithoutReadingCache(cycle));
}

/// Whether no plugin reads the cache between Permit and the binding.
bool Independence::bindsWithoutReadingCache(const Cycle& cycle) const {
  const Profile& profile = framework_.profileOf(cycle.pod);
  return profile.at(ExtensionPoint::PreBind).empty() &&
         std::ranges::all_of(profile.at(ExtensionPoint::Bind), [&](PluginId id) {
           return profile.plugins[id]->compiled() == nullptr;
         });
}

/// Returns a step that delivers a notification about a pod that is in no sub-queue and no cycle,
/// and cannot get into one before that step.
std::optional<Step> Independence::localDelivery(const State& state) const {
  const auto isOut = [&](ObjectId pod) {
    return !isQueued(revisions_, state, pod) && cyclesOf(revisions_, state, pod) == 0;
  };
  const auto& informers = state.informers;
  if (const auto head = std::ranges::find_if(informers, isOfPods); head != informers.end()) {
    const ObjectId pod = revisions_.objectIdOf(head->latest());
    const auto mayQueueIt = [&](const Notification& one) {
      return revisions_.objectIdOf(one.latest()) == pod &&
             !(isOwnStatusUpdate(one) && isAssumed(state, pod));
    };
    if (isOut(pod) && std::ranges::none_of(state.listeners, mayQueueIt))
      return stepOf(StepKind::Inform, static_cast<std::size_t>(head - informers.begin()));
  }
  // The delete handler of such a pod has nothing to remove.
  const auto& listeners = state.listeners;
  const auto head = std::ranges::find(listeners, unscheduledPods, &Notification::channel);
  if (head != listeners.end() && head->after == RevisionId::None &&
      !framework_.setup().release.has(Feature::OnePodListener) &&
      isOut(revisions_.objectIdOf(head->latest())))
    return stepOf(StepKind::Handle, static_cast<std::size_t>(head - listeners.begin()));
  return std::nullopt;
}

bool Independence::mayCycleGoFirst(const State& state, RemainingBudget budget) const {
  if (!isPlain_ || state.cycles.size() != 1 || !areListersFinal(state, budget) ||
      framework_.setup().release.has(Feature::OnePodListener))
    return false;
  const Cycle& cycle = state.cycles.front();
  // The scheduling loop must not be free to start another cycle, which would write to pods too.
  const bool commutes =
      cycle.binding ? state.queue.entries.empty() &&
                          (cycle.next == StepKind::Done ||
                           (cycle.next == StepKind::Bind && bindsWithoutReadingCache(cycle)))
                    : cycle.next == StepKind::Attempt || cycle.next == StepKind::Lookup ||
                          (cycle.next == StepKind::Patch && cycle.requeued != RevisionId::None);
  return commutes && std::ranges::all_of(state.listeners, [&](const Notification& one) {
           return one.channel == unscheduledPods
                      ? hasNoEffect(state, budget, one)
                      : revisions_.objectIdOf(one.latest()) != revisions_.objectIdOf(cycle.pod);
         });
}

bool Independence::isForListenerAlone(const Write& write) const {
  const SchedulerSetup& setup = framework_.setup();
  const Revision& object = revisions_[latestOf(write.before, write.after)];
  if (std::ranges::count(setup.pluginCaches, object.name.kind, originalOf) > 0) return false;
  if (!object.is(Kind::Pod)) {
    // A binding reads the topology labels of its node from the API server.
    const auto changes = [&](Symbol key) {
      return revisions_[write.before].labels()[key] != revisions_[write.after].labels()[key];
    };
    return object.is(Kind::Node) &&
           !(facts_.topologyLabelsMatter && std::ranges::any_of(topologyLabels, changes));
  }
  // A preemption reads and writes its victims, and a finished pod may give no notification.
  return !nominates_ && !facts_.recreation && !facts_.finishing && !facts_.victims &&
         !setup.release.has(Feature::OnePodListener) &&
         !revisions_[revisions_.firstRevision(object.objectId)].node.empty();
}

std::optional<Step> Independence::localStep(const State& state, RemainingBudget budget) const {
  for (std::size_t i = 0; i < state.cycles.size() && !facts_.recreation; ++i) {
    if (isLocal(state, state.cycles[i], budget)) return stepOf(state.cycles[i].next, i);
  }
  for (std::size_t i = 0; i < state.preemptions.size() && !facts_.secondPendingPod; ++i) {
    // Once that step has brought the goroutine to its last victim, PreEnqueue may admit the pod.
    const Preemption& preemption = state.preemptions[i];
    if (preemption.next == StepKind::ClearNominations &&
        (preemption.lastVictim == RevisionId::None || preemption.victims.size() > 1))
      return stepOf(StepKind::ClearNominations, i);
  }
  return isPlain_ ? localDelivery(state) : std::nullopt;
}

std::optional<Step> Independence::skippedMove(const State& state, RemainingBudget budget) const {
  const auto& waiting = state.listeners;
  if (waiting.empty() || !areHintsFinal(state, budget)) return std::nullopt;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (i > 0 && fifoOf(framework_, waiting[i]) == fifoOf(framework_, waiting[i - 1])) continue;
    const std::optional<EventInstance> move = nextMove(framework_, waiting[i]);
    if (move && isSkipped(state, budget, *move)) return stepOf(StepKind::Handle, i);
  }
  return std::nullopt;
}

void Independence::pruneInFlightEvents(State& state, RemainingBudget budget) const {
  auto& log = state.queue.inFlightEvents;
  if (facts_.recreation || log.size() < 2 || framework_.setup().release.skippedEventsMatter())
    return;
  const bool asksHints = areHintsFinal(state, budget);
  SmallVector<std::pair<RevisionId, PluginSet>> readers;
  const auto isRead = [&](const InFlightItem& item) {
    return std::ranges::any_of(readers, [&](const auto& reader) {
      const PluginSet asked =
          framework_.subscribers(framework_.profileOf(reader.first), item.event) & reader.second;
      return item.event.isWildcard() ||
             (asked != 0 &&
              !(asksHints &&
                isSkipped(state, budget, {item.event, item.before, item.after}, asked)));
    });
  };
  SmallVector<InFlightItem> kept;
  for (const InFlightItem& item : log) {
    const PluginSet plugins = item.isMarker() ? futureRejectors(framework_, state, item.after) : 0;
    if (plugins != 0) readers.emplace_back(item.after, plugins);
    if (item.isMarker() || isRead(item)) kept.push_back(item);
  }
  if (kept.size() < log.size()) log = kept;
}

}  // namespace schedcheck
