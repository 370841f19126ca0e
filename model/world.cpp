#include "model/world.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/deadline.hpp"
#include "model/defaults.hpp"
#include "model/pod_sources.hpp"
#include "model/scenario.hpp"
#include "model/workload_kinds.hpp"

namespace schedcheck {
namespace {

/// A plugin may stand after the objects of its kinds.
void declareKindsIn(const Document& document) {
  if (document.shape == Document::Shape::Map && document["apiVersion"].scalar == ownApiVersion) {
    if (document["kind"].scalar == "Plugin") declareKinds(document);
    for (const Document& plugin : document["plugins"].list()) declareKindsIn(plugin);
  }
  const Document& items = document.shape == Document::Shape::Map ? document["items"] : document;
  if (items.shape != Document::Shape::List) return;
  for (const Document& item : items.children) declareKindsIn(item);
}

void once(std::optional<Place>& first, const Document& document, const std::string& what) {
  if (first) document.fail("a second " + what + "; the first is at " + first->text());
  first = document.place;
}

}  // namespace

bool WorldReader::take(const Document& document, const std::string& impliedKind) {
  const bool isBare = !document.has("kind");
  const std::string& name = isBare ? impliedKind : document["kind"].scalar;
  if (name.empty()) return false;
  const std::optional<Kind> kind = isBare ? findKind(name) : kindOf(document);
  if (!kind || isCustom(*kind))
    return isBuiltInWorkload(document, name) && addWorkload(document, name);
  addManifest(document, kind, name);
  return true;
}

World WorldReader::finish(std::span<const Document> documents) {
  for (const Document& document : documents) declareKindsIn(document);
  for (const Document& document : documents) add(document);
  world_.taintsNewNodes = !world_.isWritten;
  linkWorkloads(world_);
  std::vector<Object> classes;
  std::ranges::copy_if(world_.objects, std::back_inserter(classes),
                       [](const Object& object) { return object.is(Kind::PriorityClass); });
  // The class of a chart or of a dump is in the cluster. The checker says what it takes it to be.
  std::set<Symbol> seen;
  for (const Object& object : world_.objects) {
    if (object.spec().has("priority")) seen.insert(object.spec()["priorityClassName"].symbol());
  }
  for (Object& object : world_.objects) {
    ReadingDeadline::spend(10 + classes.size());
    const bool isElsewhere =
        !world_.isWritten &&
        (!world_.workloads.empty() || seen.contains(object.spec()["priorityClassName"].symbol()));
    object = asCreated(isElsewhere ? withPriority(object, classes).value_or(object)
                                   : withPriority(object, classes, objects_.at(object.name).place));
  }
  if (world_.changes) resolve(*world_.changes, classes);
  return std::move(world_);
}

void WorldReader::add(const Document& document, const std::string& impliedKind) {
  if (document.shape == Document::Shape::List) {
    for (const Document& item : document.list()) add(item);
    return;
  }
  if (document.shape == Document::Shape::Map && !document.has("kind") && !impliedKind.empty()) {
    // The items of a PodList or a NodeList do not repeat their kind.
    return addManifest(document, findKind(impliedKind), impliedKind);
  }
  const std::optional<Kind> known = kindOf(document);
  const std::string& kind = document["kind"].text();
  const std::string version = document.textOr("apiVersion");
  const bool ownGroup = version.starts_with("schedcheck");
  // Other groups may have a World or a Plugin of their own, but the core group has none.
  const bool own = ownGroup || version.find('/') == std::string::npos;
  if (kind.ends_with("List") && (kind == "List" || document.has("items"))) {
    for (const Document& item : document["items"].list()) {
      if (item.isNull()) item.fail("an item of the list is empty");
      add(item, kind.substr(0, kind.size() - 4));
    }
  } else if (kind == "KubeSchedulerConfiguration") {
    setConfig(document);
  } else if (own && kind == "World") {
    addWorld(document);
  } else if (own && kind == "Scenario") {
    addScenario(document);
  } else if (own && kind == "Plugin") {
    world_.plugins.push_back(document);
  } else if (ownGroup) {
    document["kind"].fail(unknown("kind", kind, {"World", "Scenario", "Plugin"}));
  } else {
    const bool namesake = !known && findKind(kind);
    addManifest(document, known, namesake ? kind + " of " + version : kind);
  }
}

void WorldReader::addManifest(const Document& document, std::optional<Kind> kind,
                              const std::string& name) {
  const bool isWorkload = addWorkload(document, name);
  if (kind) {
    Object object = parseObject(document, *kind);
    // An API server gives each of these a name of its own.
    if (!document["metadata"].has("name") && objects_.contains(object.name))
      object = object.with({"metadata", "name"}, object.name.name.text() + std::to_string(count_));
    addObject(std::move(object), document.place);
  } else if (!isWorkload) {
    world_.passedOver.push_back(name);
    notePodSources(document, name, {}, world_);
  }
}

bool WorldReader::addWorkload(const Document& document, const std::string& kind) {
  std::vector<Workload> workloads = parseWorkloads(document, kind);
  if (!workloads.empty()) notePodSources(document, kind, workloads, world_);
  for (Workload& workload : workloads) {
    if (!document["metadata"].has("name") && workloads_.contains(workload.text() + workload.role)) {
      workload.pod = workload.pod.with({"metadata", "name"},
                                       workload.pod.name.name.text() + std::to_string(count_));
    }
    const Seen here{document.place, world_.workloads.size(), workload.isStored};
    const auto [first, fresh] = workloads_.emplace(workload.text() + workload.role, here);
    count(document.place);
    if (fresh) {
      world_.workloads.push_back(std::move(workload));
    } else if (first->second.givesWayTo(here, workload.text())) {
      world_.workloads[first->second.index] = std::move(workload);
    }
  }
  return !workloads.empty();
}

void WorldReader::addObject(Object object, const Place& place) {
  // A node or a pod of a dump has a status, which no manifest may take away.
  const bool isOfDump = object.name.kind > Kind::Pod && object.manifest["metadata"].has("uid");
  const Seen here{place, world_.objects.size(), isOfDump};
  const auto [first, fresh] = objects_.emplace(object.name, here);
  count(place);
  if (fresh) {
    world_.objects.push_back(std::move(object));
  } else if (first->second.givesWayTo(here, object.name.text())) {
    world_.objects[first->second.index] = std::move(object);
  }
}

bool WorldReader::Seen::givesWayTo(const Seen& other, const std::string& name) {
  if (isStored == other.isStored)
    throw InputError(other.place, "duplicate object " + name + ", first given at " + place.text());
  if (!isStored) return false;
  *this = {other.place, index, false};
  return true;
}

void WorldReader::count(const Place& place) {
  ReadingDeadline::spend(10);
  if (++count_ > maxObjects)
    throw InputError(place, "more than the limit of " + std::to_string(maxObjects) + " objects");
}

void WorldReader::setConfig(const Document& document) {
  if (document.isNull()) return;
  once(configPlace_, document, "scheduler configuration");
  world_.config = parseConfig(document);
}

void WorldReader::addHeader(const Document& document) {
  once(worldPlace_, document, "World or Scenario");
  world_.isWritten = true;
  world_.name = document.required("name").text();
  setConfig(document["config"]);
  for (const Document& plugin : document["plugins"].list()) world_.plugins.push_back(plugin);
}

void WorldReader::addWorld(const Document& document) {
  requireOwnKind(document, "World");
  document.allowKeys({"apiVersion", "kind", "name", "description", "config", "plugins", "objects",
                      "changes", "faults", "bound", "properties"});
  addHeader(document);
  static_cast<void>(document.textOr("description"));
  for (const Document& object : document["objects"].list()) {
    if (object.isNull()) object.fail("an item of the list is empty");
    add(object);
  }
  if (document.has("changes")) {
    world_.changes.emplace();
    for (const Document& step : document["changes"].list()) {
      world_.changes->push_back(parseChange(step));
    }
  }
  if (document.has("faults")) world_.faults.clear();
  for (const Document& fault : document["faults"].list()) {
    const auto at = std::ranges::find(faultNames(), fault.text());
    if (at == faultNames().end()) fault.fail(unknown("fault", fault.text(), faultNames()));
    world_.faults.push_back(static_cast<Fault>(at - faultNames().begin()));
  }
  for (const Document& name : document["properties"].list()) world_.properties.push_back(name);
  if (document.has("bound")) {
    world_.bound = static_cast<int>(document["bound"].integer(0, maxBound));
  }
}

void WorldReader::addScenario(const Document& document) {
  const Scenario scenario = parseScenario(document);
  addHeader(document);
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create) break;
    addObject(Object(change->body), change->place);
  }
}

/// The search passes over a change that is refused, so one that always is would go unnoticed.
/// What an API server refuses of an object at the start, it refuses for the object's life.
void WorldReader::requireAccepted(const Change& patch) const {
  ReadingDeadline::spend(world_.objects.size() / 10);
  const auto object = std::ranges::find(world_.objects, patch.target, &Object::name);
  if (object == world_.objects.end()) return;
  if (const std::string refusal = applyChange(patch, &*object).refusal; !refusal.empty()) {
    throw InputError(patch.place, "cannot patch " + patch.target.text() + ": " + refusal);
  }
}

void WorldReader::resolve(std::vector<Change>& changes, std::span<const Object> classes) {
  std::set<Name> created;
  for (Change& change : changes) {
    if (change.verb != Change::Verb::Create) continue;
    change.body = withPriority(Object(change.body), classes, change.place).manifest;
    created.insert(change.target);
  }
  for (const Change& change : changes) {
    if (created.contains(change.target)) continue;
    if (change.verb == Change::Verb::Patch) requireAccepted(change);
    if (!objects_.contains(change.target) && change.target.kind != Kind::Namespace) {
      throw InputError(change.place, "the world has no " + change.target.text());
    }
  }
}

const std::vector<std::string>& faultNames() {
  static const std::vector<std::string> names{"bind", "eviction", "permit-timeout", "pool-flush"};
  return names;
}

World parseWorld(std::span<const Document> documents) {
  return WorldReader().finish(documents);
}

}  // namespace schedcheck
