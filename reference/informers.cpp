// The API server and client-go's informers. A write reaches the scheduler in two hops: an informer
// stores it in its lister, and then each listener calls its event handler. Each hop is a FIFO.
// Order holds within one FIFO, and never across two. A watch that breaks and relists is modelled
// only for a recreated pod, by the step Relist.
#include <algorithm>
#include <cassert>
#include <functional>

#include "model/api_server/change.hpp"
#include "reference/actors.hpp"
#include "reference/hosted_plugins.hpp"

namespace schedcheck {
namespace {

void enqueue(const Context& context, SmallVector<Notification>& fifos,
             const Notification& notification) {
  insertInOrder(fifos, notification, [&](const Notification& one) {
    return fifoOf(context.framework, context.state, one);
  });
}

/// Applies a filter as client-go's FilteringResourceEventHandler does: an object that starts to
/// pass looks added, and one that stops looks deleted.
template <class Passes>
Notification filtered(const RevisionStore& revisions, Notification notification,
                      const Passes& passes) {
  for (RevisionId* revision : {&notification.before, &notification.after}) {
    if (*revision != RevisionId::None && !passes(revisions[*revision]))
      *revision = RevisionId::None;
  }
  return notification;
}

/// Whether some lister of the state holds the object. No step reads a node from a lister, nor a pod
/// that was created with a node.
bool isListed(const RevisionStore& revisions, const Revision& object) {
  return !object.is(Kind::Node) && revisions[revisions.firstRevision(object.objectId)].node.empty();
}

/// Does the work of an informer: updates the listers, and notifies each listener that has a handler
/// for the object.
void deliver(const Context& context, Notification notification) {
  const RevisionStore& revisions = context.revisions;
  const Revision& object = revisions[notification.latest()];
  const bool isRelayed = std::exchange(notification.progress, 0) != 0;
  if (isListed(revisions, object) && !isRelayed) {
    ObjectSetId& lister = object.is(Kind::Pod) ? context.state.podLister : context.state.listers;
    lister = revisions.replace(lister, object.objectId, notification.after);
  }
  const SchedulerSetup& setup = context.framework.setup();
  const Notification pending = filtered(revisions, notification, std::mem_fn(&Object::isPending));
  if (setup.listsPendingPods && !pending.isEmpty())
    context.state.listers =
        revisions.replace(context.state.listers, object.objectId, pending.after);
  for (const Kind cache : setup.pluginCaches) {
    if (originalOf(cache) != object.name.kind) continue;
    Notification own = filtered(revisions, notification,
                                [&](const Object& one) { return isInPluginCache(one, cache); });
    own.channel = static_cast<Channel>(cache);
    const CacheSource source = info(cache).cacheSource;
    if (own.isEmpty() || (isRelayed && source == CacheSource::Relay)) continue;
    if (source >= CacheSource::Informer) {
      updatePluginCache(context, own);
    } else if (!isIgnoredEcho(context, own)) {
      enqueue(context, context.state.listeners, own);
    }
  }
  if (isRelayed) return;
  const auto notify = [&](const Notification& one) {
    if (!one.isEmpty() &&
        (one.channel == unscheduledPods || countHandlerSteps(context.framework, one) > 0))
      enqueue(context, context.state.listeners, one);
  };
  if (!object.is(Kind::Pod)) return notify(notification);
  notify(filtered(revisions, notification, [](const Object& pod) { return !pod.node.empty(); }));
  notify(filtered(
      revisions, {unscheduledPods, 0, notification.before, notification.after},
      [&](const Object& pod) { return pod.node.empty() && setup.profileOf(pod) != nullptr; }));
}

/// No one can observe when an informer processes an object that no lister holds. So that needs no
/// step, and happens at once.
void deliverUnlisted(const Context& context, const Notification& inFifo) {
  auto& waiting = context.state.informers;
  if (context.state.informsOfAll) return;
  const auto fifo = [&](const Notification& one) {
    return fifoOf(context.framework, context.state, one);
  };
  for (;;) {
    const auto head = std::ranges::find(waiting, fifo(inFifo), fifo);
    if (head == waiting.end() || needsInforming(context.framework, *head)) return;
    deliver(context, *head);
    waiting.erase(head);
  }
}

/// Returns the first notification about the object in a channel, or null.
Notification* firstAbout(const RevisionStore& revisions, SmallVector<Notification>& fifos,
                         Kind kind, ObjectId object) {
  Notification* const first = std::ranges::find_if(fifos, [&](const Notification& one) {
    return one.channel == toIndex(kind) && revisions.objectIdOf(one.latest()) == object;
  });
  return first == fifos.end() ? nullptr : first;
}

/// Sets the entry of a plugin cache to a revision in the API's form, or removes it. A relay is what
/// everyone reads its kind from, and it tells the queue of the change (AssumeCache, in
/// util/assumecache).
void setInCache(const Context& context, RevisionId entry, RevisionId after) {
  const RevisionStore& revisions = context.revisions;
  ObjectSetId& listers = context.state.listers;
  const Kind cache = revisions[entry].name.kind;
  const ObjectId object = RevisionStore::originalObjectId(revisions.objectIdOf(entry));
  const Write change{revisions.lookUp(listers, revisions.objectIdOf(entry)),
                     after == RevisionId::None ? after : revisions.inPluginCache(after, cache)};
  if (change.before == change.after) return;
  listers = revisions.replace(listers, revisions.objectIdOf(entry), change.after);
  context.stepLog.assumptions.push_back(change);
  if (info(cache).cacheSource != CacheSource::Relay) return;
  const Notification event{static_cast<Channel>(originalOf(cache)), 0,
                           revisions.lookUp(listers, object), after};
  listers = revisions.replace(listers, object, after);
  if (countHandlerSteps(context.framework, event) > 0)
    enqueue(context, context.state.listeners, event);
}

/// Marks the versions of the object that wait for its informer as relayed, or as not relayed.
void markRelayed(const Context& context, RevisionId entry, bool isRelayed) {
  const RevisionStore& revisions = context.revisions;
  if (info(revisions[entry].name.kind).cacheSource != CacheSource::Relay) return;
  for (Notification& one : context.state.informers) {
    if (revisions.objectIdOf(one.latest()) ==
        RevisionStore::originalObjectId(revisions.objectIdOf(entry)))
      one.progress = isRelayed ? 1 : 0;
  }
}

void announceWrite(const Context& context, RevisionId before, RevisionId after) {
  const RevisionStore& revisions = context.revisions;
  const auto channel = static_cast<Channel>(revisions[latestOf(before, after)].name.kind);
  // The scheduler's watch selects only the pods that have not finished.
  const Notification watched = filtered(revisions, {channel, 0, before, after},
                                        [](const Object& one) { return !one.finished; });
  if (watched.isEmpty()) return;
  enqueue(context, context.state.informers, watched);
  deliverUnlisted(context, watched);
}

}  // namespace

void assumeInCache(const Context& context, RevisionId entry) {
  markRelayed(context, entry, true);
  setInCache(context, entry, context.revisions.originalOf(entry));
}

void restoreInCache(const Context& context, RevisionId entry) {
  const RevisionStore& revisions = context.revisions;
  State& state = context.state;
  const Kind cache = revisions[entry].name.kind;
  const ObjectId object = RevisionStore::originalObjectId(revisions.objectIdOf(entry));
  // The cache has got every version up to the first that is still on its way.
  const Notification* waiting = firstAbout(revisions, state.listeners, cache, object);
  if (waiting == nullptr)
    waiting = firstAbout(revisions, state.informers, originalOf(cache), object);
  const RevisionId last =
      waiting != nullptr ? waiting->before : revisions.lookUp(state.api, object);
  const bool isHeld = last != RevisionId::None && isInPluginCache(revisions[last], cache);
  markRelayed(context, entry, false);
  setInCache(context, entry, isHeld ? last : RevisionId::None);
}

bool isForcedDeletion(const RevisionStore& revisions, RevisionId before, RevisionId after) {
  const Revision& object = revisions[before];
  return after == RevisionId::None && !object.is(Kind::Pod) && mayTerminate(object.name.kind) &&
         hasFinalizers(object) && !isBeingDeleted(object);
}

/// The lister is the API server as it was before the writes that its informer has yet to process.
RevisionId listedPod(const RevisionStore& revisions, const State& state, const ObjectKey& name) {
  for (const Notification& waiting : state.informers) {
    if (revisions[waiting.latest()].name == name) return waiting.before;
  }
  const RevisionId stored = revisions.lookUp(state.api, name);
  return revisions[stored].finished ? RevisionId::None : stored;
}

void updatePluginCache(const Context& context, const Notification& notification) {
  const RevisionStore& revisions = context.revisions;
  const auto& [channel, progress, before, after] = notification;
  const RevisionId latest =
      revisions.inPluginCache(latestOf(before, after), static_cast<Kind>(channel));
  context.state.listers = revisions.replace(context.state.listers, revisions.objectIdOf(latest),
                                            after == RevisionId::None ? after : latest);
}

void writeToApi(const Context& context, RevisionId before, RevisionId after) {
  if (before == after) return;
  const RevisionStore& revisions = context.revisions;
  const Revision& object = revisions[latestOf(before, after)];
  context.state.api = revisions.replace(context.state.api, object.objectId, after);
  context.stepLog.writes.push_back({before, after});
  if (isForcedDeletion(revisions, before, after)) {
    const RevisionId marked = revisions.revise(before, terminated(revisions[before]).value());
    announceWrite(context, std::exchange(before, marked), marked);
  }
  announceWrite(context, before, after);
}

bool needsInforming(const Framework& framework, const Notification& notification) {
  return isListed(framework.revisions(), framework.revisions()[notification.latest()]) ||
         std::ranges::any_of(framework.setup().pluginCaches, [&](Kind cache) {
           return info(cache).cacheSource == CacheSource::Informer &&
                  toIndex(originalOf(cache)) == notification.channel;
         });
}

void inform(const Context& context, std::size_t position) {
  auto& waiting = context.state.informers;
  const Notification notification = waiting[position];
  assert(position == 0 || fifoOf(context.framework, context.state, waiting[position - 1]) !=
                              fifoOf(context.framework, context.state, notification));
  waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
  deliver(context, notification);
  deliverUnlisted(context, notification);
}

}  // namespace schedcheck
