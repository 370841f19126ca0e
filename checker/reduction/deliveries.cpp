#include "checker/reduction/deliveries.hpp"

#include <algorithm>
#include <cassert>

#include "reference/actors.hpp"

namespace schedcheck {

Notification Deliveries::notificationOf(const State& state, const Input& input) const {
  if (input.step) {
    return (input.step->kind == StepKind::Inform ? state.informers
                                                 : state.listeners)[input.step->actor];
  }
  const auto& [before, after] = input.write;
  return {static_cast<Channel>(framework_.revisions()[latestOf(before, after)].name.kind), 0,
          before, after};
}

/// The listener that gets an informer's notification, if exactly one gets it, and unchanged.
std::optional<Channel> Deliveries::onlyListenerOf(const Notification& notification) const {
  const RevisionStore& revisions = framework_.revisions();
  const Revision& latest = revisions[notification.latest()];
  const Revision& earliest = revisions[latestOf(notification.after, notification.before)];
  if ((facts_.of(latest.objectId) & facts_.inPluginCaches) != 0 ||
      latest.node.empty() != earliest.node.empty())
    return std::nullopt;
  if (latest.isPending())
    return framework_.setup().profileOf(latest) == nullptr ? std::nullopt
                                                           : std::optional(unscheduledPods);
  return countHandlerSteps(framework_, notification) > 0 ? std::optional(notification.channel)
                                                         : std::nullopt;
}

/// The first notification of the FIFO that this one would join, or null.
const Notification* Deliveries::headOf(const State& state, const SmallVector<Notification>& fifos,
                                       const Notification& notification) const {
  const Fifo fifo = fifoOf(framework_, state, notification);
  const auto* head = std::ranges::find(
      fifos, fifo, [&](const Notification& one) { return fifoOf(framework_, state, one); });
  return head == fifos.end() ? nullptr : head;
}

bool Deliveries::isIdleEcho(const Outlook& outlook, const Notification& notification) const {
  if (notification.channel != unscheduledPods || !footprints_.isEcho(notification) ||
      !reductions_.has(Reduction::LateEchoes))
    return false;
  const State& state = outlook.state;
  const RevisionStore& revisions = framework_.revisions();
  const ObjectId pod = revisions.objectIdOf(notification.after);
  const auto isIt = [&](RevisionId other) {
    return other != RevisionId::None && revisions.objectIdOf(other) == pod;
  };
  // An update refreshes a stale copy of the pod, and adds a pod that the queue has lost track of.
  const auto isStale = [&](RevisionId other) {
    return isIt(other) && other != notification.before && other != notification.after;
  };
  bool isTracked = isAssumed(state, pod);
  for (const QueuedPodInfo& entry : state.queue.entries) {
    if (isStale(entry.pod)) return false;
    isTracked |= isIt(entry.pod);
  }
  for (const InFlightItem& item : state.queue.inFlightEvents) {
    if (item.isMarker() && isStale(item.after) && framework_.setup().release.requeuesFromMarker())
      return false;
    isTracked |= item.mark == Mark::InFlight && isIt(item.after);
  }
  // On the way back from a binding, the pod is neither assumed nor in flight for a while.
  const auto isUnsettled = [&](const Cycle& cycle) {
    return isIt(cycle.pod) && (isStale(cycle.requeued) || isStale(cycle.pod) ||
                               (cycle.binding && cycle.next >= StepKind::Unreserve));
  };
  const auto isAnswered = [&](ClusterEvent event) {
    return outlook.mayRequeue({event, notification.before, notification.after}) != 0;
  };
  return isTracked && std::ranges::count_if(state.listeners, isIt, &Notification::latest) == 1 &&
         std::ranges::none_of(state.cycles, isUnsettled) &&
         std::ranges::none_of(framework_.eventsOf(notification.before, notification.after),
                              isAnswered);
}

Delivery Deliveries::follow(const Outlook& outlook, const Input& input,
                            const Footprint& observers) const {
  const State& state = outlook.state;
  Delivery delivery;
  if (input.step) {
    const StepKind kind = input.step->kind;
    if (kind == StepKind::Inform && reductions_.has(Reduction::LateEchoes)) {
      inform(outlook, notificationOf(state, input), observers, delivery);
    } else if (kind == StepKind::Handle && reductions_.has(Reduction::LateEchoes)) {
      handle(outlook, notificationOf(state, input), observers, delivery);
    } else {
      delivery.footprint = delivery.effect = footprints_.of(outlook, input);
    }
    return delivery;
  }
  const RevisionStore& revisions = framework_.revisions();
  const Notification notification = notificationOf(state, input);
  delivery.footprint = footprints_.of(outlook, input);
  // A write that reads another object observes that one. The watch leaves out finished pods.
  if (delivery.footprint.touched(Part::Api) != delivery.footprint.written(Part::Api) ||
      revisions[notification.before].finished || revisions[notification.after].finished ||
      isForcedDeletion(revisions, notification.before, notification.after) ||
      !reductions_.has(Reduction::LazyWrites))
    delivery.effect = delivery.footprint;
  if (delivery.footprint.conflictsWith(observers | delivery.effect)) return delivery;
  if (headOf(state, state.informers, notification) != nullptr) {
    delivery.waits = true;
  } else if (state.informsOfAll || needsInforming(framework_, notification)) {
    ++delivery.steps;
    inform(outlook, notification, observers, delivery);
  } else {
    notify(outlook, notification, observers, delivery);
  }
  return delivery;
}

void Deliveries::inform(const Outlook& outlook, Notification notification,
                        const Footprint& observers, Delivery& delivery) const {
  const Footprint informing = footprints_.informing(facts_.of(notification.latest()));
  delivery.footprint |= informing;
  if (!informing.conflictsWith(observers)) notify(outlook, notification, observers, delivery);
}

void Deliveries::notify(const Outlook& outlook, Notification notification,
                        const Footprint& observers, Delivery& delivery) const {
  const std::optional<Channel> listener = onlyListenerOf(notification);
  if (!listener) return;
  notification.channel = *listener;
  if (const Notification* ahead = headOf(outlook.state, outlook.state.listeners, notification)) {
    delivery.waits = !isIdleEcho(outlook, *ahead);
    if (delivery.waits) return;
    ++delivery.steps;
  }
  ++delivery.steps;
  handle(outlook, notification, observers, delivery);
}

/// Of a handler's steps, only a first one that writes nothing but its object in the cache can wait.
void Deliveries::handle(const Outlook& outlook, Notification notification,
                        const Footprint& observers, Delivery& delivery) const {
  Footprint step = footprints_.ofHandler(outlook, notification);
  delivery.footprint |= step;
  const ObjectMask self = facts_.of(notification.latest());
  const Footprint caching = Footprint().write(Part::Cache, self).write(Part::Assumed, self);
  if (notification.progress == 0 && step.touched(Part::Cache) != 0 && (step | caching) == caching) {
    delivery.isComplete = countHandlerSteps(framework_, notification) == 1;
    if (step.conflictsWith(observers) || delivery.isComplete) return;
    ++delivery.steps;
    ++notification.progress;
    step = footprints_.ofHandler(outlook, notification);
    delivery.footprint |= step;
  }
  delivery.effect = step;
  delivery.isComplete = notification.channel < unscheduledPods &&
                        !info(static_cast<Kind>(notification.channel)).cacheOf &&
                        notification.progress + 1U == countHandlerSteps(framework_, notification);
}

Step Deliveries::nextStep(const State& from, const Input& input, const State& state) const {
  Notification notification = notificationOf(from, input);
  if (!input.step || input.step->kind == StepKind::Inform) {
    // A write that goes on at once is alone in the informer's FIFO until the informer has had it.
    const Notification* head = input.step ? nullptr : headOf(state, state.informers, notification);
    if (head != nullptr)
      return {StepKind::Inform, static_cast<std::uint16_t>(head - state.informers.data())};
    notification.channel = onlyListenerOf(notification).value();
  }
  const Notification* head = headOf(state, state.listeners, notification);
  assert(head != nullptr);
  return {StepKind::Handle, static_cast<std::uint16_t>(head - state.listeners.data())};
}

}  // namespace schedcheck
