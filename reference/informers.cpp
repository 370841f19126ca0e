// A write reaches the scheduler in two hops: an informer stores it in its lister, and then each
// listener handles it. Order holds within a FIFO, never across two.
#include <algorithm>
#include <functional>

#include "reference/actors.hpp"

namespace schedcheck {
namespace {

void enqueue(const Context& context, Small<Notification>& fifos, const Notification& notification) {
  insertInOrder(fifos, notification,
                [&](const Notification& one) { return fifoOf(context.framework, one); });
}

/// A listener that filters objects sees one that starts to pass as added, and the reverse as
/// deleted.
template <class Passes>
Notification filtered(const Catalog& catalog, Notification notification, const Passes& passes) {
  for (RevId* revision : {&notification.before, &notification.after}) {
    if (*revision != RevId::None && !passes(catalog[*revision])) *revision = RevId::None;
  }
  return notification;
}

bool isEmpty(const Notification& notification) {
  return notification.before == RevId::None && notification.after == RevId::None;
}

const Revision& subject(const Catalog& catalog, const Notification& notification) {
  return catalog[latestOf(notification.before, notification.after)];
}

/// No step of the reference reads nodes from a lister, nor pods that were created with a node.
bool isListed(const Catalog& catalog, const Revision& object) {
  return !object.is(Kind::Node) && catalog[catalog.firstRevision(object.slot)].node.empty();
}

void deliver(const Context& context, const Notification& notification) {
  const Catalog& catalog = context.catalog;
  const Revision& object = subject(catalog, notification);
  if (isListed(catalog, object)) {
    ViewId& lister = object.is(Kind::Pod) ? context.state.podLister : context.state.listers;
    lister = catalog.replace(lister, object.slot, notification.after);
  }
  const Setup& setup = context.framework.setup();
  const Notification pending = filtered(catalog, notification, std::mem_fn(&Object::isPending));
  if (setup.listsPendingPods && !isEmpty(pending))
    context.state.listers = catalog.replace(context.state.listers, object.slot, pending.after);
  for (const Kind copy : setup.copies) {
    Notification own =
        filtered(catalog, notification, [&](const Object& one) { return isCopied(one, copy); });
    own.channel = static_cast<Channel>(copy);
    if (isEmpty(own)) continue;
    if (info(copy).following == Following::Informer) {
      storeCopy(context, own);
    } else {
      enqueue(context, context.state.listeners, own);
    }
  }
  const auto notify = [&](const Notification& one) {
    if (!isEmpty(one) && needsHandling(context, one))
      enqueue(context, context.state.listeners, one);
  };
  if (!object.is(Kind::Pod)) return notify(notification);
  notify(filtered(catalog, notification, [](const Object& pod) { return !pod.node.empty(); }));
  notify(filtered(
      catalog, {unscheduledPods, 0, notification.before, notification.after},
      [&](const Object& pod) { return pod.node.empty() && setup.profileOf(pod) != nullptr; }));
}

/// Delivering what no lister shows cannot be observed, so it needs no step of its own.
void deliverUnlisted(const Context& context, Channel channel) {
  auto& waiting = context.state.informers;
  if (context.state.informsOfAll) return;
  for (;;) {
    const auto head = std::ranges::find(waiting, channel, &Notification::channel);
    if (head == waiting.end() || needsInforming(context.framework, *head)) return;
    deliver(context, *head);
    waiting.erase(head);
  }
}

}  // namespace

Channel fifoOf(const Framework& framework, const Notification& notification) {
  const bool isShared = notification.channel == unscheduledPods &&
                        framework.setup().release.has(Feature::OnePodListener);
  return isShared ? static_cast<Channel>(Kind::Pod) : notification.channel;
}

void storeCopy(const Context& context, const Notification& notification) {
  const Catalog& catalog = context.catalog;
  const auto& [channel, progress, before, after] = notification;
  const RevId latest = catalog.copied(latestOf(before, after), static_cast<Kind>(channel));
  context.state.listers = catalog.replace(context.state.listers, catalog.slotOf(latest),
                                          after == RevId::None ? after : latest);
}

void writeToApi(const Context& context, RevId before, RevId after) {
  if (before == after) return;
  const Catalog& catalog = context.catalog;
  const Revision& object = catalog[latestOf(before, after)];
  context.state.api = catalog.replace(context.state.api, object.slot, after);
  context.journal.writes.push_back({before, after});

  const auto channel = static_cast<Channel>(object.name.kind);
  const Notification watched = filtered(catalog, {channel, 0, before, after},
                                        [](const Object& one) { return !one.finished; });
  if (isEmpty(watched)) return;
  enqueue(context, context.state.informers, watched);
  deliverUnlisted(context, channel);
}

bool needsInforming(const Framework& framework, const Notification& notification) {
  return isListed(framework.catalog(), subject(framework.catalog(), notification)) ||
         std::ranges::any_of(framework.setup().copies, [&](Kind copy) {
           return info(copy).following == Following::Informer &&
                  number(originalOf(copy)) == notification.channel;
         });
}

void inform(const Context& context, std::size_t position) {
  auto& waiting = context.state.informers;
  const Notification notification = waiting[position];
  waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(position));
  deliver(context, notification);
  deliverUnlisted(context, notification.channel);
}

}  // namespace schedcheck
