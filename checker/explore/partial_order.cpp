#include "checker/explore/partial_order.hpp"

#include <algorithm>

#include "reference/actors.hpp"

namespace schedcheck {
namespace {

/// The plugins that may be the pod's rejectors when a cycle next hands it back.
PluginSet futureRejectors(const Framework& framework, const State& state, RevId pod) {
  PluginSet plugins = 0;
  for (const Cycle& cycle : state.cycles) {
    if (framework.catalog().slotOf(cycle.pod) != framework.catalog().slotOf(pod)) continue;
    if (cycle.next == Action::Snapshot || cycle.next == Action::Attempt) return ~PluginSet{0};
    plugins |= cycle.rejectors | cycle.waitingFor;
    if (cycle.next == Action::Permit) plugins |= only(framework.profileOf(pod).preemption);
  }
  return plugins;
}

bool isOfPods(const Notification& notification) {
  return notification.channel == number(Kind::Pod);
}

Step stepOf(Action action, std::size_t actor) {
  return {action, static_cast<std::uint16_t>(actor)};
}

bool isQueued(const Catalog& catalog, const State& state, SlotId pod) {
  return std::ranges::any_of(state.queue.entries,
                             [&](const Entry& entry) { return catalog.slotOf(entry.pod) == pod; });
}

std::ptrdiff_t cyclesOf(const Catalog& catalog, const State& state, SlotId pod) {
  return std::ranges::count_if(state.cycles,
                               [&](const Cycle& one) { return catalog.slotOf(one.pod) == pod; });
}

SlotId subjectOf(const Catalog& catalog, const Notification& one) {
  return catalog.slotOf(latestOf(one.before, one.after));
}

}  // namespace

Independence::Independence(const Framework& framework, const Possible& possible)
    : framework_(framework),
      catalog_(framework.catalog()),
      possible_(possible),
      nominates_(possible.highestPriority > possible.lowestPriority) {
  const Release& release = framework.setup().release;
  // With the last of these it matters that an event is in the log, whatever it is.
  hintsDecide_ = !nominates_ && !possible.recreation && release.has(Feature::QueueingHints) &&
                 !release.has(Feature::PreCheck) && !release.has(Switch::ErrorsPark) &&
                 !release.has(Switch::StartingPointPruned) &&
                 !framework.setup().readsScheduledCondition;
  const Setup& setup = framework.setup();
  isPlain_ = hintsDecide_ && !setup.listsPendingPods && setup.copies.empty() &&
             !release.has(Switch::HandBackRaces) && !release.has(Switch::UpdateDuplicates) &&
             std::ranges::all_of(setup.profiles, [](const Profile& profile) {
               return profile.at(Point::Permit).empty();
             });
}

/// What plugins see beside the snapshot will never change.
bool Independence::areListersFinal(const State& state, Prospect prospect) const {
  const Setup& setup = framework_.setup();
  return !setup.listsPendingPods && setup.copies.empty() &&
         !(prospect.changes && possible_.listerChange) &&
         std::ranges::all_of(state.informers, [](const Notification& one) {
           return isOfPods(one) || one.channel == number(Kind::Node);
         });
}

/// Only its own cycles will write to a pending pod.
bool Independence::arePodsFinal(Prospect prospect) const {
  return !nominates_ && !(prospect.changes && possible_.ownChange);
}

bool Independence::areHintsFinal(const State& state, Prospect prospect) const {
  return hintsDecide_ && arePodsFinal(prospect) && areListersFinal(state, prospect);
}

/// But for the one pending pod itself, which is never requeued once the cache has it for good.
bool Independence::isCacheFinal(const State& state, Prospect prospect) const {
  const auto isOwn = [&](const Notification& one) {
    return !possible_.pendingPods.empty() &&
           subjectOf(catalog_, one) == catalog_.slotOf(possible_.pendingPods.front());
  };
  const auto isWritten = [&](const Notification& one) {
    return isOwn(one) || (one.progress > 0 && nextMove(framework_, one) &&
                          !framework_.setup().release.has(Switch::NodeDeleteMovesFirst));
  };
  return isPlain_ && !prospect.changes && !possible_.secondPendingPod && !possible_.victims &&
         std::ranges::all_of(state.informers, isOwn) &&
         std::ranges::all_of(state.listeners, isWritten);
}

/// Each copy of each pending pod that there is or will be, as plugins see it. For use once the
/// hints are final.
Independence::Hearers Independence::hearers(const State& state, Prospect prospect) const {
  Hearers all;
  const auto add = [&](RevId copy) {
    const RevId pod = hearers_->get(number(copy), [&] {
      const Revision& one = catalog_[copy];
      const bool hears = one.isPending() && framework_.setup().profileOf(one) != nullptr;
      return hears ? framework_.asPluginsSee(copy) : RevId::None;
    });
    if (pod != RevId::None && std::ranges::count(all, pod) == 0) all.push_back(pod);
  };
  for (const RevId pod : catalog_.contents(state.podLister)) add(pod);
  for (const Entry& entry : state.queue.entries) add(entry.pod);
  for (const Record& item : state.queue.log) add(item.after);
  for (const Cycle& cycle : state.cycles) {
    add(cycle.pod);
    add(cycle.requeued);
  }
  for (const auto* fifos : {&state.informers, &state.listeners}) {
    for (const Notification& one : *fifos) add(one.after);
  }
  if (prospect.arrivals) std::ranges::for_each(possible_.pendingPods, add);
  return all;
}

/// The plugins that may yet park the one pending pod, once the cache is final. One copy of it can
/// be parked by the rejectors of another.
PluginSet Independence::finalRejectors(const State& state, const Hearers& pods) const {
  const Profile& profile = framework_.profileOf(pods.front());
  PluginSet rejectors = 0;
  for (const Point point : {Point::PreEnqueue, Point::PostFilter, Point::Reserve}) {
    for (const PluginId id : profile.at(point)) rejectors |= only(id);
  }
  const auto addAttempt = [&](RevId pod, ViewId snapshot) {
    for (const PluginSet set : attemptFor(framework_, state, pod, snapshot).rejectors)
      rejectors |= set;
  };
  for (const Entry& entry : state.queue.entries) rejectors |= entry.rejectors;
  for (const Cycle& cycle : state.cycles) {
    rejectors |= cycle.rejectors;
    if (cycle.next == Action::Attempt) addAttempt(cycle.pod, cycle.snapshot);
  }
  const SlotId slot = catalog_.slotOf(pods.front());
  const ViewId others = catalog_.lookUp(state.cache, slot) == RevId::None
                            ? state.cache
                            : catalog_.replace(state.cache, slot, RevId::None);
  for (const RevId pod : pods) addAttempt(pod, others);
  return rejectors;
}

bool Independence::isSkipped(const State& state, Prospect prospect, const Occurrence& occurrence,
                             PluginSet plugins) const {
  const Hearers pods = hearers(state, prospect);
  PluginSet queue = 0;
  for (const RevId pod : pods)
    queue |= framework_.hints(pod, ~PluginSet{0}, occurrence, state.listers).queue & plugins;
  return queue == 0 ||
         (isCacheFinal(state, prospect) && (queue & finalRejectors(state, pods)) == 0);
}

bool Independence::isLocal(const State& state, const Cycle& cycle, Prospect prospect) const {
  const Revision& pod = catalog_[cycle.pod];
  const bool neverNominated = pod.priority <= possible_.lowestPriority;
  const auto isIt = [&](RevId other) {
    return other != RevId::None && catalog_.slotOf(other) == pod.slot;
  };
  // No goroutine is at work or can start, and the environment writes no pod and no node.
  const auto isAlone = [&] {
    return !prospect.changes && !nominates_ && !cycle.binding && state.cycles.size() == 1 &&
           std::ranges::none_of(catalog_.contents(state.api),
                                [&](RevId id) { return catalog_[id].evicted; });
  };
  switch (cycle.next) {
    case Action::Snapshot:
      return !pod.terminating && state.assumed.empty() &&
             std::ranges::all_of(state.informers,
                                 [&](const Notification& one) {
                                   return isOfPods(one) && catalog_[one.before].node.empty() &&
                                          catalog_[one.after].node.empty();
                                 }) &&
             std::ranges::all_of(state.listeners,
                                 [&](const Notification& one) {
                                   return one.channel == unscheduledPods ||
                                          (one.progress > 0 && nextMove(framework_, one) &&
                                           one.after != RevId::None);
                                 }) &&
             isAlone();
    // Where no pod is ever nominated, a failing attempt reads only its snapshot and the listers.
    case Action::Attempt: {
      if (nominates_ || !areListersFinal(state, prospect)) return false;
      const Attempt& attempt = attemptFor(framework_, state, cycle.pod, cycle.snapshot);
      return attempt.feasible.empty() && attempt.rejectors.size() == 1;
    }
    // It reads the lister's copy of the pod.
    case Action::Lookup:
      return arePodsFinal(prospect) &&
             std::ranges::count_if(state.cycles, isIt, &Cycle::pod) == 1 && !cycle.binding &&
             std::ranges::none_of(state.informers, [&](const Notification& one) {
               return isIt(one.before) || isIt(one.after);
             });
    // It does nothing.
    case Action::Nominate: return neverNominated;
    // It does nothing, or is the only writer of pods.
    case Action::Patch: {
      if (cycle.requeued == RevId::None) return false;
      if (neverNominated && !patchesCondition(catalog_, cycle)) return true;
      const Revision* stored = catalog_.find(catalog_.lookUp(state.api, pod.slot));
      return stored == nullptr || !stored->node.empty() || (!prospect.arrivals && isAlone());
    }
    case Action::Done:
    case Action::Bind: return isLocalBinding(state, cycle, prospect);
    default: return false;
  }
}

/// Done ends a flight that nothing else will look at. Bind also writes the pod, in some order with
/// all other writes to pods.
bool Independence::isLocalBinding(const State& state, const Cycle& cycle, Prospect prospect) const {
  const SlotId slot = catalog_.slotOf(cycle.pod);
  const auto concerns = [&](const Notification& one) {
    return subjectOf(catalog_, one) == slot && !isIdle(state, prospect, one);
  };
  if (!isPlain_ || !arePodsFinal(prospect) || isQueued(catalog_, state, slot) ||
      cyclesOf(catalog_, state, slot) > 1 || std::ranges::any_of(state.informers, concerns) ||
      std::ranges::any_of(state.listeners, concerns))
    return false;
  return cycle.next == Action::Done ||
         (!prospect.changes && !possible_.secondPendingPod && bindsBlindly(cycle));
}

/// No plugin looks at the cache on the way to the binding.
bool Independence::bindsBlindly(const Cycle& cycle) const {
  const Profile& profile = framework_.profileOf(cycle.pod);
  return profile.at(Point::PreBind).empty() &&
         std::ranges::all_of(profile.at(Point::Bind), [&](PluginId id) {
           return profile.plugins[id]->program() == nullptr;
         });
}

/// Of a pod that the scheduler has in no queue and no cycle, and cannot get there before the step.
std::optional<Step> Independence::localDelivery(const State& state) const {
  const auto isOut = [&](SlotId pod) {
    return !isQueued(catalog_, state, pod) && cyclesOf(catalog_, state, pod) == 0;
  };
  const auto& informers = state.informers;
  if (const auto head = std::ranges::find_if(informers, isOfPods); head != informers.end()) {
    const SlotId pod = subjectOf(catalog_, *head);
    const auto mayQueueIt = [&](const Notification& one) {
      return subjectOf(catalog_, one) == pod && !(isEcho(one) && isAssumed(state, pod));
    };
    if (isOut(pod) && std::ranges::none_of(state.listeners, mayQueueIt))
      return stepOf(Action::Inform, static_cast<std::size_t>(head - informers.begin()));
  }
  // There is nothing to remove.
  const auto& listeners = state.listeners;
  const auto head = std::ranges::find(listeners, unscheduledPods, &Notification::channel);
  if (head != listeners.end() && head->after == RevId::None &&
      !framework_.setup().release.has(Feature::OnePodListener) && isOut(subjectOf(catalog_, *head)))
    return stepOf(Action::Handle, static_cast<std::size_t>(head - listeners.begin()));
  return std::nullopt;
}

bool Independence::mayCycleGoFirst(const State& state, Prospect prospect) const {
  if (!isPlain_ || state.cycles.size() != 1 || !areListersFinal(state, prospect) ||
      framework_.setup().release.has(Feature::OnePodListener))
    return false;
  const Cycle& cycle = state.cycles.front();
  // The scheduling loop must not be free to start another cycle, which would write to pods too.
  const bool commutes =
      cycle.binding
          ? state.queue.entries.empty() &&
                (cycle.next == Action::Done || (cycle.next == Action::Bind && bindsBlindly(cycle)))
          : cycle.next == Action::Attempt || cycle.next == Action::Lookup ||
                (cycle.next == Action::Patch && cycle.requeued != RevId::None);
  return commutes && std::ranges::all_of(state.listeners, [&](const Notification& one) {
           return one.channel == unscheduledPods
                      ? isIdle(state, prospect, one)
                      : subjectOf(catalog_, one) != catalog_.slotOf(cycle.pod);
         });
}

bool Independence::isForListenerAlone(const Write& write) const {
  const Setup& setup = framework_.setup();
  const Revision& object = catalog_[latestOf(write.before, write.after)];
  if (std::ranges::count(setup.copies, object.name.kind, originalOf) > 0) return false;
  if (!object.is(Kind::Pod)) return object.is(Kind::Node);
  // A preemption reads and writes its victims, and a finished pod may give no notification.
  return !nominates_ && !possible_.recreation && !possible_.finishing && !possible_.victims &&
         !setup.release.has(Feature::OnePodListener) &&
         !catalog_[catalog_.firstRevision(object.slot)].node.empty();
}

std::optional<Step> Independence::localStep(const State& state, Prospect prospect) const {
  for (std::size_t i = 0; i < state.cycles.size() && !possible_.recreation; ++i) {
    if (isLocal(state, state.cycles[i], prospect)) return stepOf(state.cycles[i].next, i);
  }
  for (std::size_t i = 0; i < state.evictions.size() && !possible_.secondPendingPod; ++i) {
    if (state.evictions[i].next == Action::ClearNominations)
      return stepOf(Action::ClearNominations, i);
  }
  return isPlain_ ? localDelivery(state) : std::nullopt;
}

std::optional<Step> Independence::silentMove(const State& state, Prospect prospect) const {
  const auto& waiting = state.listeners;
  if (waiting.empty() || !areHintsFinal(state, prospect)) return std::nullopt;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (i > 0 && fifoOf(framework_, waiting[i]) == fifoOf(framework_, waiting[i - 1])) continue;
    const std::optional<Occurrence> move = nextMove(framework_, waiting[i]);
    if (move && isSkipped(state, prospect, *move)) return stepOf(Action::Handle, i);
  }
  return std::nullopt;
}

void Independence::pruneLog(State& state, Prospect prospect) const {
  auto& log = state.queue.log;
  if (possible_.recreation || log.size() < 2 ||
      framework_.setup().release.has(Switch::StartingPointPruned))
    return;
  const bool asksHints = areHintsFinal(state, prospect);
  Small<std::pair<RevId, PluginSet>> readers;
  const auto isRead = [&](const Record& item) {
    return std::ranges::any_of(readers, [&](const auto& reader) {
      const PluginSet asked =
          framework_.subscribers(framework_.profileOf(reader.first), item.event) & reader.second;
      return item.event.isWildcard() ||
             (asked != 0 &&
              !(asksHints &&
                isSkipped(state, prospect, {item.event, item.before, item.after}, asked)));
    });
  };
  Small<Record> kept;
  for (const Record& item : log) {
    const PluginSet plugins = item.isMarker() ? futureRejectors(framework_, state, item.after) : 0;
    if (plugins != 0) readers.emplace_back(item.after, plugins);
    if (item.isMarker() || isRead(item)) kept.push_back(item);
  }
  if (kept.size() < log.size()) log = kept;
}

}  // namespace schedcheck
