#include "conformance/reference/queue_target.hpp"

#include <algorithm>

#include "conformance/cases/assertions.hpp"
#include "reference/releases/api_server.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck::conformance {
namespace {

const char* placeOf(const Entry& entry) {
  if (entry.where == SubQueue::Pool) return entry.gate != 0 ? "gated" : "unschedulable";
  return entry.where == SubQueue::Active ? "active" : "backoff";
}

PluginSet pluginsNamed(const Profile& profile, const Value& names) {
  PluginSet set = 0;
  for (const Value& name : names.items()) {
    const auto at = std::ranges::find(profile.plugins, name.text(), &Plugin::name);
    if (at == profile.plugins.end()) throw Setback("no script is named " + quote(name.text()));
    set |= only(static_cast<PluginId>(at - profile.plugins.begin()));
  }
  return set;
}

}  // namespace

Value dumpOf(const Catalog& catalog, const QueueState& queue) {
  Value dump;
  for (const char* place : queuePlaces) dump = dump.with({place}, Value::list({}));
  const auto add = [&](Symbol place, RevId pod) {
    dump = dump.with({place}, dump[place].appended(catalog[pod].name.text()));
  };
  for (const Entry& entry : queue.entries) add(placeOf(entry), entry.pod);
  for (const Record& item : queue.log) {
    if (item.isMarker() && item.mark != Mark::Leaked) add("in-flight", item.after);
  }
  Value nominations = Value::map({});
  for (const auto& [pod, node] : queue.nominations)
    nominations = nominations.with({catalog[catalog.firstRevision(pod)].name.text()}, node);
  const auto& [active, backoff, unschedulable, gated] = queue.gauges;
  return dump
      .with({"events"}, Value::count(std::ranges::count(queue.log, Mark::None, &Record::mark)))
      .with({"nominations"}, nominations)
      .with({"gauges"}, Value::map({{"active", Value::count(active)},
                                    {"backoff", Value::count(backoff)},
                                    {"unschedulable", Value::count(unschedulable)},
                                    {"gated", Value::count(gated)}}));
}

Config queueConfigOf(const Scenario& scenario) {
  std::vector<std::string> names = defaultPluginNames();
  std::erase(names, "PrioritySort");
  std::erase(names, "DefaultBinder");
  return withoutPlugins(scenario.config, names);
}

Observation ReferenceQueue::take(const ScenarioStep& step) {
  journal_ = {};
  Value popped;
  if (const auto* changed = std::get_if<Change>(&step)) {
    change(*changed);
  } else if (const auto* wait = std::get_if<Wait>(&step)) {
    for (int second = 0; second < wait->seconds; ++second) tick();
  } else if (const auto* operation = std::get_if<Operation>(&step);
             operation == nullptr || operation->verb == "await") {
    throw Setback("the queue level has no such request");
  } else if (operation->verb == "pop") {
    popped = pop();
  } else {
    operate(*operation);
  }
  return Value::record({{"popped", popped}, {"queue", dumpOf(testbed_.catalog, state_.queue)}});
}

void ReferenceQueue::change(const Change& change) {
  Catalog& catalog = testbed_.catalog;
  const Setup& setup = testbed_.scheduler.setup();
  const RevId before = catalog.lookUp(state_.podLister, change.target);
  const auto [object, refusal] = applyChange(setup.release, change, catalog.find(before));
  if (!refusal.empty()) throw Setback(change.text() + ": " + refusal);
  if (object && (!object->isPending() || setup.profileOf(*object) == nullptr))
    throw Setback(change.text() + ": a queue takes only its own pending pods");
  const Context now = context();
  if (!object) {
    state_.podLister = catalog.replace(state_.podLister, catalog.slotOf(before), RevId::None);
    return Queue(now).remove(before);
  }
  const RevId after =
      before == RevId::None ? catalog.introduce(*object) : catalog.revise(before, *object);
  state_.podLister = catalog.with(state_.podLister, after);
  latest_[change.target] = after;
  for (Flight& flight : flights_) {
    if (catalog.slotOf(flight.latest) == catalog.slotOf(after)) flight.latest = after;
  }
  if (before == RevId::None) return Queue(now).add(after);
  if (before != after) Queue(now).update(before, after);
}

Value ReferenceQueue::pop() {
  const Context now = context();
  while (Queue::head(state_.queue, testbed_.scheduler.setup().release)) {
    const auto entry = Queue(now).pop();
    if (!entry) continue;
    flights_.push_back({*entry, entry->pod});
    return testbed_.catalog[entry->pod].name.text();
  }
  return "nothing";
}

void ReferenceQueue::operate(const Operation& operation) {
  if (operation.verb == "event") return announce(operation);
  if (operation.verb == "reject" || operation.verb == "done") return finish(operation);
  const Name& name = operation.pod.value();
  if (!latest_.contains(name)) throw Setback("there never was a " + name.text());
  const Context now = context();
  if (operation.verb == "activate") return Queue(now).activate(latest_[name]);
  const auto flight = std::ranges::find(
      flights_, name, [&](const Flight& one) { return now.catalog[one.latest].name; });
  Queue(now).nominate(flight == flights_.end() ? latest_[name] : flight->latest,
                      operation.body["node"].symbol());
}

void ReferenceQueue::announce(const Operation& operation) {
  Catalog& catalog = testbed_.catalog;
  const Event event = operation.event;
  const Object bare =
      blankObject({event.kind, info(event.kind).namespaced ? "default" : "", "other"});
  const RevId first = catalog.introduce(bare);
  const RevId labelled =
      catalog.revise(first, catalog[first].with({"metadata", "labels"}, operation.body["labels"]));
  const Context now = context();
  if (event.actions == action::remove) return Queue(now).move({event, labelled, RevId::None});
  Queue(now).move({event, event.actions == action::add ? RevId::None : first, labelled});
}

void ReferenceQueue::finish(const Operation& operation) {
  const Context now = context();
  const Catalog& catalog = testbed_.catalog;
  const Value& body = operation.body;
  const auto at = std::ranges::find(flights_, operation.pod.value(),
                                    [&](const Flight& one) { return catalog[one.latest].name; });
  if (at == flights_.end()) throw Setback(operation.pod->text() + " has not been popped");
  const auto [popped, latest] = *at;
  flights_.erase(at);
  const SlotId slot = catalog.slotOf(latest);
  Queue queue(now);
  if (operation.verb == "reject") {
    const Profile& profile = now.framework.profileOf(latest);
    const PluginSet pending = pluginsNamed(profile, body["pending"]);
    PluginSet rejectors = pluginsNamed(profile, body["by"]) | pending;
    // An error leaves the rejectors as Pop has left them.
    if (rejectors == 0 && popped.where == SubQueue::Active) rejectors = popped.rejectors;
    queue.requeue({body["stale"].truth() ? popped.pod : latest,
                   {},
                   rejectors,
                   pending,
                   0,
                   {popped.backoff.rejections, popped.backoff.errors, 0},
                   0},
                  slot);
  }
  queue.done(slot);
  if (!body.has("node") || catalog.lookUp(state_.podLister, slot) == RevId::None) return;
  state_.podLister =
      catalog.with(state_.podLister, catalog.edit(latest, Edit::Place, body["node"].symbol()));
  queue.remove(latest);
}

void ReferenceQueue::tick() {
  const Scheduler& scheduler = testbed_.scheduler;
  scheduler.apply(state_, {Action::Age}, journal_);
  const auto& entries = state_.queue.entries;
  const auto isDue = [](const Entry& one) {
    return isBackingOff(one) && one.backoff.secondsLeft == 0;
  };
  while (std::ranges::any_of(entries, isDue))
    Queue(context()).flushBackoff(
        static_cast<std::size_t>(std::ranges::find_if(entries, isDue) - entries.begin()));
  if (++clock_ % poolFlushPeriod == 0) scheduler.apply(state_, {Action::PoolFlush}, journal_);
}

}  // namespace schedcheck::conformance
