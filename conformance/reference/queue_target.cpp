#include "conformance/reference/queue_target.hpp"

#include <algorithm>

#include "conformance/cases/assertions.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck::conformance {
namespace {

const char* placeOf(const QueuedPodInfo& entry) {
  if (entry.where == SubQueue::Unschedulable)
    return entry.gatingPlugin != 0 ? "gated" : "unschedulable";
  return entry.where == SubQueue::Active ? "active" : "backoff";
}

PluginSet pluginsNamed(const Profile& profile, const Value& names) {
  PluginSet set = 0;
  for (const Value& name : names.items()) {
    const auto at = std::ranges::find(profile.plugins, name.text(), &Plugin::name);
    if (at == profile.plugins.end()) throw TargetError("no script is named " + quote(name.text()));
    set |= only(static_cast<PluginId>(at - profile.plugins.begin()));
  }
  return set;
}

}  // namespace

Value dumpOf(const RevisionStore& revisions, const QueueState& queue) {
  Value dump;
  for (const char* place : queuePlaces) dump = dump.with({place}, Value::list({}));
  const auto add = [&](Symbol place, RevisionId pod) {
    dump = dump.with({place}, dump[place].appended(revisions[pod].name.text()));
  };
  for (const QueuedPodInfo& entry : queue.entries) add(placeOf(entry), entry.pod);
  for (const InFlightItem& item : queue.inFlightEvents) {
    if (item.isMarker() && item.mark != Mark::Leaked) add("in-flight", item.after);
  }
  Value nominations = Value::map({});
  for (const auto& [pod, node] : queue.nominations)
    nominations = nominations.with({revisions[revisions.firstRevision(pod)].name.text()}, node);
  const auto& [active, backoff, unschedulable, gated, reasons] = queue.gauges;
  return dump
      .with({"events"},
            Value::count(std::ranges::count(queue.inFlightEvents, Mark::None, &InFlightItem::mark)))
      .with({"nominations"}, nominations)
      .with({"reasons"}, Value::count(reasons))
      .with({"emptyNominations"},
            Value::count(std::ranges::count_if(queue.entries, &QueuedPodInfo::nominatedNowhere)))
      .with({"gauges"}, Value::map({{"active", Value::count(active)},
                                    {"backoff", Value::count(backoff)},
                                    {"unschedulable", Value::count(unschedulable)},
                                    {"gated", Value::count(gated)}}));
}

SchedulerConfig queueConfigOf(const Scenario& scenario) {
  std::vector<std::string> names = defaultPluginNames();
  std::erase(names, "PrioritySort");
  std::erase(names, "DefaultBinder");
  return withoutPlugins(scenario.config, names);
}

Observation ReferenceQueue::take(const ScenarioStep& step) {
  stepLog_ = {};
  Value popped;
  if (const auto* changed = std::get_if<Change>(&step)) {
    change(*changed);
  } else if (const auto* wait = std::get_if<Wait>(&step)) {
    for (int second = 0; second < wait->seconds; ++second) tick();
  } else if (const auto* operation = std::get_if<Operation>(&step);
             operation == nullptr || operation->verb == "await") {
    throw TargetError("the queue level has no such request");
  } else if (operation->verb == "pop") {
    popped = pop();
  } else {
    operate(*operation);
  }
  return Value::record({{"popped", popped}, {"queue", dumpOf(testbed_.revisions, state_.queue)}});
}

void ReferenceQueue::change(const Change& change) {
  RevisionStore& revisions = testbed_.revisions;
  const SchedulerSetup& setup = testbed_.scheduler.setup();
  const RevisionId before = revisions.lookUp(state_.podLister, change.target);
  const auto [object, refusal] = applyChange(setup.release, change, revisions.find(before));
  if (!refusal.empty()) throw TargetError(change.text() + ": " + refusal);
  if (object && (!object->isPending() || setup.profileOf(*object) == nullptr))
    throw TargetError(change.text() + ": a queue takes only its own pending pods");
  const Context now = context();
  if (!object) {
    state_.podLister =
        revisions.replace(state_.podLister, revisions.objectIdOf(before), RevisionId::None);
    return PriorityQueue(now).remove(before);
  }
  const RevisionId after =
      before == RevisionId::None ? revisions.introduce(*object) : revisions.revise(before, *object);
  state_.podLister = revisions.with(state_.podLister, after);
  latest_[change.target] = after;
  for (InFlightPod& inFlightPod : inFlight_) {
    if (revisions.objectIdOf(inFlightPod.latest) == revisions.objectIdOf(after))
      inFlightPod.latest = after;
  }
  if (before == RevisionId::None) return PriorityQueue(now).add(after);
  if (before != after) PriorityQueue(now).update(before, after);
}

Value ReferenceQueue::pop() {
  const Context now = context();
  while (PriorityQueue::head(state_.queue, testbed_.scheduler.setup().release)) {
    const auto entry = PriorityQueue(now).pop();
    if (!entry) continue;
    inFlight_.push_back({*entry, entry->pod});
    return testbed_.revisions[entry->pod].name.text();
  }
  return "nothing";
}

std::vector<ReferenceQueue::InFlightPod>::iterator ReferenceQueue::findInFlight(
    const ObjectKey& pod) {
  return std::ranges::find(
      inFlight_, pod, [&](const InFlightPod& one) { return testbed_.revisions[one.latest].name; });
}

void ReferenceQueue::operate(const Operation& operation) {
  if (operation.verb == "event") return emitEvent(operation);
  if (operation.verb == "reject" || operation.verb == "done") return finish(operation);
  const ObjectKey& name = operation.pod.value();
  if (!latest_.contains(name)) throw TargetError("there never was a " + name.text());
  const Context now = context();
  if (operation.verb == "activate") return PriorityQueue(now).activate(latest_[name]);
  const auto inFlightPod = findInFlight(name);
  PriorityQueue(now).overrideNomination(
      inFlightPod == inFlight_.end() ? latest_[name] : inFlightPod->latest,
      operation.body["node"].symbol());
}

void ReferenceQueue::emitEvent(const Operation& operation) {
  RevisionStore& revisions = testbed_.revisions;
  const ClusterEvent event = operation.event;
  const Object bare =
      blankObject({event.kind, info(event.kind).namespaced ? "default" : "", "other"});
  const RevisionId first = revisions.introduce(bare);
  const RevisionId labelled = revisions.revise(
      first, revisions[first].with({"metadata", "labels"}, operation.body["labels"]));
  const Context now = context();
  if (event.actions == action::remove)
    return PriorityQueue(now).moveAllToActiveOrBackoffQueue({event, labelled, RevisionId::None});
  PriorityQueue(now).moveAllToActiveOrBackoffQueue(
      {event, event.actions == action::add ? RevisionId::None : first, labelled});
}

void ReferenceQueue::finish(const Operation& operation) {
  const Context now = context();
  const RevisionStore& revisions = testbed_.revisions;
  const Value& body = operation.body;
  const auto at = findInFlight(operation.pod.value());
  if (at == inFlight_.end()) throw TargetError(operation.pod->text() + " has not been popped");
  const auto [popped, latest] = *at;
  inFlight_.erase(at);
  const ObjectId podId = revisions.objectIdOf(latest);
  PriorityQueue queue(now);
  if (operation.verb == "reject") {
    const Profile& profile = now.framework.profileOf(latest);
    const PluginSet pending = pluginsNamed(profile, body["pending"]);
    PluginSet rejectors = pluginsNamed(profile, body["by"]) | pending;
    // A `reject` that names no plugin is an error, which leaves the pod's unschedulable plugins as
    // Pop left them.
    if (rejectors == 0 && popped.where == SubQueue::Active) rejectors = popped.rejectors;
    queue.addUnschedulableIfNotPresent(
        newEntry(body["stale"].truth() ? popped.pod : latest, rejectors, pending,
                 {popped.backoff.rejections, popped.backoff.errors, 0}),
        podId);
  }
  queue.done(podId);
  if (!body.has("node") || revisions.lookUp(state_.podLister, podId) == RevisionId::None) return;
  state_.podLister =
      revisions.with(state_.podLister, revisions.edit(latest, Edit::Assign, body["node"].symbol()));
  queue.remove(latest);
}

void ReferenceQueue::tick() {
  const Scheduler& scheduler = testbed_.scheduler;
  scheduler.apply(state_, {StepKind::Age}, stepLog_);
  const auto& entries = state_.queue.entries;
  const auto isDue = [](const QueuedPodInfo& one) {
    return isBackingOff(one) && one.backoff.secondsLeft == 0;
  };
  while (std::ranges::any_of(entries, isDue))
    PriorityQueue(context()).flushBackoffQCompleted(
        static_cast<std::size_t>(std::ranges::find_if(entries, isDue) - entries.begin()));
  if (++clock_ % unschedulableFlushPeriod == 0)
    scheduler.apply(state_, {StepKind::UnschedulableFlush}, stepLog_);
}

}  // namespace schedcheck::conformance
