#include "model/world.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/defaults.hpp"
#include "model/scenario.hpp"

namespace schedcheck {
namespace {

class WorldReader {
 public:
  World read(std::span<const Document> documents) {
    for (const Document& document : documents) declareKindsIn(document);
    for (const Document& document : documents) add(document);
    std::vector<Object> classes;
    std::ranges::copy_if(world_.objects, std::back_inserter(classes),
                         [](const Object& object) { return object.is(Kind::PriorityClass); });
    for (Object& object : world_.objects) {
      object = asCreated(withPriority(object, classes, places_.at(object.name)));
    }
    if (world_.changes) resolve(*world_.changes, classes);
    return std::move(world_);
  }

 private:
  /// A plugin may stand after the objects of its kinds.
  static void declareKindsIn(const Document& document) {
    if (document.shape == Document::Shape::Map && document["apiVersion"].scalar == ownApiVersion) {
      if (document["kind"].scalar == "Plugin") declareKinds(document);
      for (const Document& plugin : document["plugins"].list()) declareKindsIn(plugin);
    }
    const Document& items = document.shape == Document::Shape::Map ? document["items"] : document;
    if (items.shape != Document::Shape::List) return;
    for (const Document& item : items.children) declareKindsIn(item);
  }

  void add(const Document& document, const std::string& impliedKind = "") {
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

  void addManifest(const Document& document, std::optional<Kind> kind, const std::string& name) {
    if (kind) {
      addObject(parseObject(document, *kind), document.place);
    } else {
      world_.passedOver.push_back(name);
    }
  }

  void addObject(const Object& object, const Place& place) {
    if (const auto [first, fresh] = places_.emplace(object.name, place); !fresh) {
      throw InputError(place, "duplicate object " + object.name.text() + ", first given at " +
                                  first->second.text());
    }
    world_.objects.push_back(object);
  }

  static void once(std::optional<Place>& first, const Document& document, const std::string& what) {
    if (first) document.fail("a second " + what + "; the first is at " + first->text());
    first = document.place;
  }

  void setConfig(const Document& document) {
    if (document.isNull()) return;
    once(configPlace_, document, "scheduler configuration");
    world_.config = parseConfig(document);
  }

  void addHeader(const Document& document) {
    once(worldPlace_, document, "World or Scenario");
    world_.name = document.required("name").text();
    setConfig(document["config"]);
    for (const Document& plugin : document["plugins"].list()) world_.plugins.push_back(plugin);
  }

  void addWorld(const Document& document) {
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

  void addScenario(const Document& document) {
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
  void requireAccepted(const Change& patch) const {
    const auto object = std::ranges::find(world_.objects, patch.target, &Object::name);
    if (object == world_.objects.end()) return;
    if (const std::string refusal = applyChange(patch, &*object).refusal; !refusal.empty()) {
      throw InputError(patch.place, "cannot patch " + patch.target.text() + ": " + refusal);
    }
  }

  void resolve(std::vector<Change>& changes, std::span<const Object> classes) {
    std::set<Name> created;
    for (Change& change : changes) {
      if (change.verb != Change::Verb::Create) continue;
      change.body = withPriority(Object(change.body), classes, change.place).manifest;
      created.insert(change.target);
    }
    for (const Change& change : changes) {
      if (created.contains(change.target)) continue;
      if (change.verb == Change::Verb::Patch) requireAccepted(change);
      if (!places_.contains(change.target) && change.target.kind != Kind::Namespace) {
        throw InputError(change.place, "the world has no " + change.target.text());
      }
    }
  }

  World world_;
  std::map<Name, Place> places_;
  std::optional<Place> configPlace_;
  std::optional<Place> worldPlace_;
};

}  // namespace

const std::vector<std::string>& faultNames() {
  static const std::vector<std::string> names{"bind", "eviction", "permit-timeout", "pool-flush"};
  return names;
}

World parseWorld(std::span<const Document> documents) {
  return WorldReader().read(documents);
}

}  // namespace schedcheck
