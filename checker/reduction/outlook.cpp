#include "checker/reduction/outlook.hpp"

#include <algorithm>
#include <bit>

#include "reference/actors.hpp"
#include "reference/framework/plugin_analysis.hpp"

namespace schedcheck {

HintForecast::HintForecast(const Framework& framework, const WorldFacts& facts, bool asksHints)
    : framework_(framework),
      facts_(facts),
      asksHints_(asksHints && !framework.setup().readsScheduledCondition &&
                 (facts.nominable == 0 || hintsIgnoreOwnNomination(framework.setup())) &&
                 !framework.setup().listsPendingPods && facts.activating == 0) {
  for (const Profile& profile : framework.setup().profiles) {
    for (const PluginId id : profile.at(ExtensionPoint::PreEnqueue)) gates_ |= only(id);
    for (std::size_t id = 0; id < profile.plugins.size(); ++id) {
      if (hintsReadListers(*profile.plugins[id])) listerReaders_ |= only(static_cast<PluginId>(id));
    }
  }
}

RevisionId HintForecast::withoutStatus(RevisionId pod) const {
  return withoutStatus_.get(toIndex(pod), [&] {
    const RevisionStore& revisions = framework_.revisions();
    if (!revisions[pod].isPending() || framework_.setup().profileOf(revisions[pod]) == nullptr)
      return RevisionId::None;
    return revisions.edit(revisions.edit(pod, Edit::ClearScheduledCondition), Edit::Nominate);
  });
}

PluginSet HintForecast::queueingAfterChange(RevisionId pod, const EventInstance& event,
                                            ObjectSetId listers) const {
  const std::array key{toIndex(pod), std::bit_cast<std::uint32_t>(event.event),
                       toIndex(event.before), toIndex(event.after), toIndex(listers)};
  return queueing_.get(key, [&] {
    PluginSet plugins = framework_.hints(pod, rejectors, event, listers).queue;
    for (const RevisionId changed : facts_.writes.changesOf(pod)) {
      if (const RevisionId version = withoutStatus(changed); version != RevisionId::None)
        plugins |= framework_.hints(version, rejectors, event, listers).queue;
    }
    return plugins;
  });
}

/// Every version of a pending pod that is anywhere in the state, or has yet to arrive.
const SmallVector<Outlook::Version, 8>& Outlook::versions() const {
  if (versions_) return *versions_;
  SmallVector<Version, 8>& all = versions_.emplace();
  const WorldFacts& facts = forecast_.facts_;
  ObjectMask mayWait = 0;
  bool isRestricted = false;
  const auto add = [&](RevisionId copy, bool isLatest = false) {
    const RevisionId pod = forecast_.withoutStatus(copy);
    if (pod == RevisionId::None || (isRestricted && (facts.of(pod) & mayWait) == 0)) return;
    Version* known = std::ranges::find(all, pod, &Version::pod);
    if (known == all.end()) known = &all.emplace_back(pod, false);
    known->mayChange |= isLatest && budget.changes > 0 && (facts.of(pod) & facts.changed) != 0;
  };
  for (const RevisionId pod : forecast_.framework_.revisions().contents(state.podLister))
    add(pod, true);
  for (const Notification& one : state.informers) add(one.after, true);
  for (std::uint64_t left = budget.arrivals; left != 0; left &= left - 1)
    add(facts.writes.pendingPods[static_cast<std::size_t>(std::countr_zero(left))], true);
  // A pod that the lister does not have as pending is not requeued again. It can wait for an event
  // only if it is on its way to unschedulablePods already, or if PreEnqueue sends it there.
  if ((forecast_.rejectors & forecast_.gates_) != 0) mayWait = allObjects;
  for (const Version& one : all) mayWait |= facts.of(one.pod);
  for (const Cycle& cycle : state.cycles)
    mayWait |= cycle.next == StepKind::Requeue ? facts.of(cycle.pod) : 0;
  for (const QueuedPodInfo& entry : state.queue.entries)
    mayWait |= entry.where == SubQueue::Unschedulable ? facts.of(entry.pod) : 0;
  isRestricted = true;
  for (const Notification& one : state.listeners) add(one.after);
  for (const QueuedPodInfo& entry : state.queue.entries) add(entry.pod);
  for (const InFlightItem& item : state.queue.inFlightEvents) {
    if (item.isMarker() && forecast_.framework_.setup().release.requeuesFromMarker())
      add(item.after);
  }
  for (const Cycle& cycle : state.cycles) {
    add(cycle.pod);
    add(cycle.requeued);
  }
  return all;
}

bool Outlook::areListersFinal() const {
  const WorldFacts& facts = forecast_.facts_;
  return (writable() & facts.listed) == 0 &&
         (facts.actedOn | facts.controlled | facts.inPluginCaches) == 0 &&
         std::ranges::all_of(state.informers, [](const Notification& one) {
           return one.channel == toIndex(Kind::Pod) || one.channel == toIndex(Kind::Node);
         });
}

/// If there is one pending pod, and nothing else will change in the cache, the result of each of
/// its remaining attempts is known. Otherwise any plugin may reject.
PluginSet Outlook::remainingRejectors() const {
  const Framework& framework = forecast_.framework_;
  const RevisionStore& revisions = framework.revisions();
  const WorldFacts& facts = forecast_.facts_;
  const auto leavesCacheAlone = [&](const Notification& one) {
    return facts.of(one.latest()) == facts.pending ||
           (one.progress > 0 && nextMove(framework, one) &&
            one.progress + 1U == countHandlerSteps(framework, one));
  };
  if (facts.writes.pendingPods.size() != 1 ||
      (facts.nominable | facts.recreated | writable()) != 0 ||
      (facts.pending & facts.shared) != 0 ||
      !std::ranges::all_of(state.informers, leavesCacheAlone) ||
      !std::ranges::all_of(state.listeners, leavesCacheAlone))
    return ~PluginSet{0};
  const RevisionId first = facts.writes.pendingPods.front();
  PluginSet plugins = 0;
  for (const ExtensionPoint point : {ExtensionPoint::PreEnqueue, ExtensionPoint::PostFilter,
                                     ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
    for (const PluginId id : framework.profileOf(first).at(point)) plugins |= only(id);
  }
  const auto addAttempt = [&](RevisionId pod, ObjectSetId snapshot) {
    for (const PluginSet set : attemptFor(framework, state, pod, snapshot).rejectors)
      plugins |= set;
  };
  for (const QueuedPodInfo& entry : state.queue.entries)
    plugins |= entry.where == SubQueue::Active ? 0 : entry.rejectors;
  // Once the cache has the pod as bound, no Lookup finds it pending. So the pod is never requeued
  // after an attempt whose snapshot has the pod itself.
  const ObjectId pod = revisions.objectIdOf(first);
  const bool isCached = revisions.lookUp(state.cache, pod) != RevisionId::None;
  for (const Cycle& cycle : state.cycles) {
    if (isCached && !isAssumed(state, pod) && cycle.next != StepKind::Requeue) continue;
    plugins |= cycle.rejectors;
    if (cycle.next == StepKind::Attempt) addAttempt(cycle.pod, cycle.snapshot);
  }
  const ObjectSetId others =
      isCached ? revisions.replace(state.cache, pod, RevisionId::None) : state.cache;
  for (const Version& version : versions()) addAttempt(version.pod, others);
  return plugins;
}

ObjectMask Outlook::mayRequeue(const EventInstance& event, PluginSet plugins) const {
  const Framework& framework = forecast_.framework_;
  const WorldFacts& facts = forecast_.facts_;
  const bool isFinal = forecast_.asksHints_ && areListersFinal();
  // While the listers can change, only the hints that do not read them are asked.
  const PluginSet unasked = isFinal ? 0 : forecast_.listerReaders_;
  const ObjectSetId listers = isFinal ? state.listers : ObjectSetId::Empty;
  ObjectMask pods = 0;
  plugins &= forecast_.rejectors;
  if (plugins == 0) return pods;
  for (const auto& [pod, mayChange] : versions()) {
    const ObjectMask self = facts.of(pod);
    // There are too many versions to try if two changes can come.
    const bool isOpen = (mayChange && budget.changes > 1) || (self & facts.followedUp) != 0;
    PluginSet queueing = 0;
    if (!forecast_.asksHints_ || isOpen) {
      queueing = framework.subscribers(framework.profileOf(pod), event.event);
    } else {
      queueing = mayChange ? forecast_.queueingAfterChange(pod, event, listers)
                           : framework.hints(pod, forecast_.rejectors, event, listers).queue;
      if ((unasked & plugins) != 0)
        queueing |= unasked & framework.subscribers(framework.profileOf(pod), event.event);
    }
    if ((queueing & plugins) == 0) continue;
    if (!rejectors_) rejectors_ = isFinal ? remainingRejectors() : ~PluginSet{0};
    if ((queueing & plugins & *rejectors_) != 0) pods |= self;
  }
  return pods;
}

}  // namespace schedcheck
