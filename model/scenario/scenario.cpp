#include "model/scenario/scenario.hpp"

#include <algorithm>
#include <set>

#include "model/api/defaults.hpp"
#include "model/api_server/formats.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Gives each created pod its priority, from the classes that exist at that point.
void resolvePriorities(std::vector<ScenarioStep>& steps) {
  std::vector<Object> classes;
  for (ScenarioStep& step : steps) {
    auto* change = std::get_if<Change>(&step);
    if (change == nullptr) continue;
    if (change->verb == Change::Verb::Create) {
      const Object object = withPriority(Object(change->body), classes, change->place);
      change->body = object.manifest;
      if (object.is(Kind::PriorityClass)) classes.push_back(object);
    } else if (const auto at = std::ranges::find(classes, change->target, &Object::name);
               at != classes.end()) {
      const auto after = applyChange(*change, &*at).after;
      classes.erase(at);
      if (after) classes.push_back(*after);
    }
  }
}

/// Returns the lowest level that supports the scenario's scripts and steps.
Level levelOf(const Scenario& scenario) {
  const auto isOperation = [](const ScenarioStep& step) {
    return std::holds_alternative<Operation>(step);
  };
  if (std::ranges::any_of(scenario.steps, isOperation)) return Level::Queue;
  return scenario.scripts.empty() ? Level::Cluster : Level::Framework;
}

Tags parseTags(const Document& document) {
  const auto needs = document["needs"].list();
  const auto defects = document["defects"].list();
  const auto origin = document["origin"].list();
  for (const Document& bug : origin) static_cast<void>(bug.text());
  return {{needs.begin(), needs.end()},
          document.has("label") ? labelNames()[document["label"].oneOf(labelNames())] : "",
          document["releases"],
          {defects.begin(), defects.end()},
          {origin.begin(), origin.end()}};
}

std::vector<Gang> parseGangs(const Document& list, const std::vector<ScenarioStep>& steps) {
  constexpr int largestGang = 10'000;
  std::vector<Gang> gangs;
  std::set<ObjectKey> taken;
  for (const Document& entry : list.list()) {
    entry.allowKeys({"name", "min", "members"});
    const Document& name = entry.required("name");
    if (!isDnsLabel(name.text()))
      name.fail("a gang's name has up to 63 lower-case letters, digits and hyphens");
    if (std::ranges::count(gangs, name.text(), &Gang::name) > 0)
      name.fail("another gang has this name");
    Gang& gang = gangs.emplace_back(
        name.text(), static_cast<std::size_t>(entry.required("min").integer(1, largestGang)));
    for (const Document& member : entry.required("members").list()) {
      const ObjectKey& pod = gang.members.emplace_back(parseName(member));
      const auto createsIt = [&](const ScenarioStep& step) {
        const auto* change = std::get_if<Change>(&step);
        return change != nullptr && change->target == pod && change->verb == Change::Verb::Create;
      };
      if (pod.kind != Kind::Pod) member.fail("the members of a gang are pods");
      if (std::ranges::none_of(steps, createsIt)) member.fail("no step creates it");
      if (pod.ns != gang.members[0].ns) member.fail("the members of a gang share a namespace");
      if (!taken.insert(pod).second) member.fail("it is in a gang already");
    }
    if (gang.members.empty()) entry["members"].fail("the gang has no member");
  }
  return gangs;
}

Value valueOf(const Gang& gang) {
  return Value::map(
      {{"name", gang.name},
       {"min", Value::count(gang.min)},
       {"members", listOf(gang.members, [](const ObjectKey& pod) { return pod.text(); })}});
}

Value valuesOf(const std::vector<Document>& documents) {
  return Value::listOrNull(mapToVector(documents, &Document::value));
}

}  // namespace

const std::vector<std::string>& levelNames() {
  static const std::vector<std::string> names{"cluster", "framework", "queue"};
  return names;
}

const std::string& nameOf(Level level) {
  return levelNames().at(static_cast<std::size_t>(level));
}

const std::vector<std::string>& labelNames() {
  static const std::vector<std::string> names{"contract", "behaviour", "bug"};
  return names;
}

bool Scenario::isPlain() const {
  return std::ranges::all_of(steps, [](const ScenarioStep& step) {
    return std::holds_alternative<Change>(step) || std::holds_alternative<Expectation>(step);
  });
}

Document invariantsIn(const Document& document) {
  if (document.has("functions") && !document.has("invariants"))
    document["functions"].fail("these functions are for 'invariants', and there are none");
  if (!document.has("invariants")) return {};
  Document part{.shape = Document::Shape::Map, .place = document.place};
  for (const char* key : {"functions", "invariants"}) {
    if (document.has(key)) part.children.push_back(document[key]);
  }
  return part;
}

Scenario parseScenario(const Document& document) {
  requireOwnKind(document, "Scenario");
  document.allowKeys({"apiVersion", "kind", "name", "description", "level", "label", "release",
                      "releases", "defects", "needs", "config", "controllers", "plugins", "scripts",
                      "steps", "invariants", "functions", "origin", "gangs"});
  const auto plugins = document["plugins"].list();
  for (const Document& plugin : plugins) declareKinds(plugin);
  Scenario scenario{document.required("name").text(),
                    document.textOr("description"),
                    parseConfig(document["config"]),
                    {plugins.begin(), plugins.end()},
                    mapToVector(document.required("steps").list(), parseStep)};
  scenario.config.hasControllers = document["controllers"].isTrue();
  scenario.config.invariants = invariantsIn(document);
  const auto checksInvariants = [](const ScenarioStep& step) {
    const auto* holds = std::get_if<PropertyAssertion>(&step);
    return holds != nullptr && holds->property == "invariant";
  };
  if (document.has("invariants") && std::ranges::none_of(scenario.steps, checksInvariants))
    scenario.steps.emplace_back(PropertyAssertion{"invariant", document["invariants"].place});
  resolvePriorities(scenario.steps);
  for (const Document& script : document["scripts"].list()) scenario.scripts.push_back(script);
  scenario.tags = parseTags(document);
  scenario.gangs = parseGangs(document["gangs"], scenario.steps);
  scenario.level = levelOf(scenario);
  if (document.has("level")) {
    const auto stated = static_cast<Level>(document["level"].oneOf(levelNames()));
    if (stated < scenario.level)
      document["level"].fail("its scripts or steps are of the level " + nameOf(scenario.level));
    scenario.level = stated;
  }
  return scenario;
}

Value toValue(const Scenario& scenario) {
  const auto& [needs, label, releases, defects, origin] = scenario.tags;
  const bool isCase = scenario.level != Level::Cluster || !label.empty();
  const Value steps =
      listOf(scenario.steps, [](const ScenarioStep& step) { return toValue(step); });
  return Value::record({{"apiVersion", ownApiVersion},
                        {"kind", "Scenario"},
                        {"name", scenario.name},
                        {"description", scenario.description},
                        {"level", isCase ? Value(nameOf(scenario.level)) : Value()},
                        {"label", Value::textOrNull(label)},
                        {"release", Value::textOrNull(scenario.release)},
                        {"releases", releases.isNull() ? Value() : Value(releases.text())},
                        {"defects", valuesOf(defects)},
                        {"origin", valuesOf(origin)},
                        {"needs", valuesOf(needs)},
                        {"config", scenario.config.body},
                        {"controllers", scenario.config.hasControllers ? Value(true) : Value()},
                        {"plugins", valuesOf(scenario.plugins)},
                        {"functions", scenario.config.invariants["functions"].value()},
                        {"invariants", scenario.config.invariants["invariants"].value()},
                        {"scripts", valuesOf(scenario.scripts)},
                        {"gangs", Value::listOrNull(mapToVector(scenario.gangs, valueOf))},
                        {"steps", steps}});
}

}  // namespace schedcheck
