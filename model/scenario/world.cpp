#include "model/scenario/world.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/api/defaults.hpp"
#include "model/api_server/decoding.hpp"
#include "model/scenario/manifest_reader.hpp"
#include "model/scenario/pod_sources.hpp"
#include "model/scenario/scenario.hpp"
#include "support/algorithm.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

/// Declares the kinds of every Plugin in the document. This is a separate pass, because a Plugin
/// may come after the objects of its kinds.
void declareKindsIn(const Document& document) {
  if (document.isMap() && document["apiVersion"].scalar == ownApiVersion) {
    if (document["kind"].scalar == "Plugin") declareKinds(document);
    for (const Document& plugin : document["plugins"].list()) declareKindsIn(plugin);
  }
  const Document& items = document.isMap() ? document["items"] : document;
  if (!items.isList()) return;
  for (const Document& item : items.children) declareKindsIn(item);
}

/// Records the location of something that may occur only once, and fails on a second occurrence.
void requireFirst(std::optional<SourceLocation>& first, const Document& document,
                  const std::string& what) {
  if (first) document.fail("a second " + what + "; the first is at " + first->text());
  first = document.place;
}

}  // namespace

WorldReader::WorldReader() : api_(std::make_unique<ApiReader>()) {}

WorldReader::~WorldReader() = default;

bool WorldReader::take(const Document& document, const std::string& impliedKind) {
  refuseMisspeltKind(document);
  const bool isBare = !document.has("kind");
  const std::string& name = isBare ? impliedKind : document["kind"].scalar;
  if (name.empty()) return false;
  std::optional<Kind> kind = isBare ? findKind(name) : kindOf(document);
  if (kind && isCustom(*kind)) kind.reset();
  // Other kinds are left for `finish`, because a plugin in a later file may still declare them.
  const ApiType* type = apiKindOf(document, name);
  if (!kind && (type == nullptr || configuresAdmission(*type))) return false;
  addManifest(document, kind, name);
  return true;
}

World WorldReader::finish(std::span<const Document> documents, bool completesPodLevel) {
  for (const Document& document : documents) declareKindsIn(document);
  for (const Document& document : documents) add(document);
  world_.taintsNewNodes = !world_.isWritten;
  world_.config.hasControllers = true;
  linkWorkloads(world_);
  const std::vector<Object> classes = priorityClassesIn(world_);
  // A missing PriorityClass is not an error for a dump or a chart, since the class presumably
  // exists in the cluster. The checker reports the priority that it assumes.
  std::set<Symbol> seen;
  for (const Object& object : world_.objects) {
    if (object.spec().has("priority")) seen.insert(object.spec()["priorityClassName"].symbol());
  }
  api_->admit(world_, completesPodLevel);
  for (Object& object : world_.objects) {
    ReadingDeadline::spend(10 + classes.size());
    const Seen& source = objects_.at(object.name);
    const bool mayLackClass =
        source.isStored ||
        (!world_.isWritten &&
         (!world_.workloads.empty() || seen.contains(object.spec()["priorityClassName"].symbol())));
    object = asCreated(mayLackClass ? withPriority(object, classes).value_or(object)
                                    : withPriority(object, classes, source.place));
  }
  if (world_.changes) resolve(*world_.changes, classes);
  return std::move(world_);
}

void WorldReader::add(const Document& document, const std::string& impliedKind) {
  if (document.isList()) {
    for (const Document& item : document.list()) add(item);
    return;
  }
  if (document.isMap() && !document.has("kind") && !impliedKind.empty()) {
    // The items of a PodList or a NodeList do not repeat their kind.
    return addManifest(document, findKind(impliedKind), impliedKind);
  }
  if (document.isMap() && !isInWorld_) refuseMisspeltKind(document);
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
    document["kind"].fail(unknownNameMessage("kind", kind, {"World", "Scenario", "Plugin"}));
  } else {
    addManifest(document, known, kind);
  }
}

void WorldReader::addManifest(const Document& document, std::optional<Kind> kind,
                              const std::string& name) {
  Parsed parsed =
      isInWorld_ ? parseAsWritten(document, kind, name) : api_->read(document, kind, name);
  if (!parsed.workloads.empty() || !parsed.isRead)
    notePodSources(document, name, parsed.workloads, world_);
  if (!parsed.isRead) {
    const bool isNameTaken = findKind(name).has_value();
    world_.skippedKinds.push_back(isNameTaken ? name + " of " + document.textOr("apiVersion")
                                              : name);
  }
  addParsed(parsed, document);
  if (!isInWorld_) api_->expect(parsed, document.place);
}

std::set<std::string> WorldReader::kubeletVersions() const {
  std::set<std::string> versions;
  for (const Object& object : world_.objects) {
    if (object.is(Kind::Node))
      versions.insert(object.status()["nodeInfo"]["kubeletVersion"].text());
  }
  return versions;
}

void WorldReader::addParsed(Parsed& parsed, const Document& document) {
  // An API server gives each object that has only a generateName a name of its own.
  const auto renamed = [&](const Object& object) {
    if (document["metadata"].has("name")) return object;
    return object.with({"metadata", "name"}, object.name.name.text() + std::to_string(count_));
  };
  for (Workload& workload : parsed.workloads) {
    if (workloads_.contains(workload.text() + workload.role)) workload.pod = renamed(workload.pod);
    addWorkload(workload, document.place);
  }
  if (!parsed.object) return;
  if (objects_.contains(parsed.object->name)) parsed.object = renamed(*parsed.object);
  addObject(*parsed.object, document.place,
            isStored(document) && (!isInWorld_ || parsed.object->name.kind > Kind::Pod));
}

void WorldReader::addWorkload(const Workload& workload, const SourceLocation& place) {
  const Seen here{place, world_.workloads.size(), workload.isStored};
  const auto [first, fresh] = workloads_.emplace(workload.text() + workload.role, here);
  count(place);
  if (fresh) {
    world_.workloads.push_back(workload);
  } else if (first->second.isReplacedBy(here, workload.text())) {
    world_.workloads[first->second.index] = workload;
  }
}

void WorldReader::addObject(Object object, const SourceLocation& place, bool isStored) {
  Seen here{place, world_.objects.size(), isStored};
  world_.isDump |= isStored && object.name.kind <= Kind::Pod;
  const auto [first, fresh] = objects_.emplace(object.name, here);
  count(place);
  // A node or a pod from a dump has a status, so a manifest may not replace it.
  if (!fresh && object.name.kind <= Kind::Pod) here.isStored = first->second.isStored;
  if (fresh) {
    world_.objects.push_back(std::move(object));
  } else if (first->second.isReplacedBy(here, object.name.text())) {
    world_.objects[first->second.index] = std::move(object);
  }
}

bool WorldReader::Seen::isReplacedBy(const Seen& other, const std::string& name) {
  if (isStored == other.isStored)
    throw InputError(other.place, "duplicate object " + name + ", first given at " + place.text());
  if (!isStored) return false;
  *this = {other.place, index, false};
  return true;
}

void WorldReader::count(const SourceLocation& place) {
  ReadingDeadline::spend(10);
  if (++count_ > maxObjects)
    throw InputError(place, "more than the limit of " + std::to_string(maxObjects) + " objects");
}

void WorldReader::setConfig(const Document& document) {
  if (document.isNull()) return;
  requireFirst(configPlace_, document, "scheduler configuration");
  Document invariants = std::move(world_.config.invariants);
  world_.config = parseConfig(document);
  world_.config.invariants = std::move(invariants);
}

void WorldReader::addHeader(const Document& document) {
  requireFirst(worldPlace_, document, "World or Scenario");
  world_.isWritten = true;
  world_.name = document.required("name").text();
  setConfig(document["config"]);
  world_.config.invariants = invariantsIn(document);
  for (const Document& plugin : document["plugins"].list()) world_.plugins.push_back(plugin);
}

void WorldReader::addWorld(const Document& document) {
  requireOwnKind(document, "World");
  document.allowKeys({"apiVersion", "kind", "name", "description", "config", "plugins", "objects",
                      "changes", "faults", "bound", "properties", "invariants", "functions"});
  addHeader(document);
  static_cast<void>(document.textOr("description"));
  isInWorld_ = true;
  for (const Document& object : document["objects"].list()) {
    if (object.isNull()) object.fail("an item of the list is empty");
    add(object);
  }
  isInWorld_ = false;
  if (document.has("changes"))
    world_.changes = mapToVector(document["changes"].list(), parseChange);
  if (document.has("faults")) world_.faults.clear();
  for (const Document& fault : document["faults"].list()) {
    const auto at = std::ranges::find(faultNames(), fault.text());
    if (at == faultNames().end())
      fault.fail(unknownNameMessage("fault", fault.text(), faultNames()));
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

/// Fails if an API server would reject the patch of an initial object. The search skips a rejected
/// change, so one that is always rejected would go unnoticed. What is rejected at the start stays
/// rejected for the object's life.
void WorldReader::requireAccepted(const Change& patch) const {
  ReadingDeadline::spend(world_.objects.size() / 10);
  const auto object = std::ranges::find(world_.objects, patch.target, &Object::name);
  if (object == world_.objects.end()) return;
  if (const std::string refusal = applyChange(patch, &*object).refusal; !refusal.empty()) {
    throw InputError(patch.place, "cannot patch " + patch.target.text() + ": " + refusal);
  }
}

void WorldReader::resolve(std::vector<Change>& changes, std::span<const Object> classes) {
  std::set<ObjectKey> created;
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
  static const std::vector<std::string> names{"bind", "eviction", "permit-timeout", "pool-flush",
                                              "relist"};
  return names;
}

std::vector<Object> priorityClassesIn(const World& world) {
  return filterToVector(world.objects,
                        [](const Object& object) { return object.is(Kind::PriorityClass); });
}

World parseWorld(std::span<const Document> documents) {
  return WorldReader().finish(documents);
}

}  // namespace schedcheck
