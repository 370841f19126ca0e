#include "model/scenario.hpp"

#include <algorithm>

#include "model/defaults.hpp"
#include "model/overloaded.hpp"

namespace schedcheck {
namespace {

constexpr int longestWait = 3600;

const std::vector<std::string>& podStates() {
  static const std::vector<std::string> names{"pending", "bound", "terminating"};
  return names;
}

std::size_t oneOf(const Document& document, const std::vector<std::string>& names) {
  const auto at = std::ranges::find(names, document.text());
  if (at == names.end()) document.fail(quote(document.text()) + " is not one of " + join(names));
  return static_cast<std::size_t>(at - names.begin());
}

Expectation parseExpectation(const Document& step) {
  step.allowKeys({"expect", "is", "on"});
  Expectation expectation{parseName(step["expect"]),
                          static_cast<Expectation::Is>(oneOf(step.required("is"), podStates())),
                          {},
                          step.place};
  if (expectation.pod.kind != Kind::Pod) step["expect"].fail("an expectation is about a pod");
  for (const Document& node : step["on"].list()) expectation.on.emplace_back(node.text());
  if (step.has("on") && expectation.on.empty()) step["on"].fail("'on' names no node");
  return expectation;
}

ScenarioStep parseStep(const Document& step) {
  if (step.map().empty()) step.fail("a step is empty");
  for (const Document& entry : step.map()) {
    if (entry.isNull()) throw InputError(entry.keyPlace(), quote(entry.key) + " has no value");
  }
  if (isChangeStep(step)) return parseChange(step);
  if (step.has("expect")) return parseExpectation(step);
  if (step.has("run") || step.has("try")) {
    const std::string verb = step.has("run") ? "run" : "try";
    step.allowKeys({verb, "of", "choice"});
    return Run{
        {step[verb].text(), step.textOr("of"), step.textOr("choice")}, verb == "try", step.place};
  }
  step.allowKeys(
      {"create", "patch", "terminate", "delete", "expect", "holds", "pace", "run", "try", "wait"});
  if (step.map().size() != 1) step.fail("a step does exactly one thing");
  if (step.has("holds")) return Holds{step["holds"].text(), step.place};
  if (step.has("pace")) return Pace{oneOf(step["pace"], {"auto", "manual"}) == 1};
  return Wait{static_cast<int>(step["wait"].integer(1, longestWait))};
}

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

Value unlessEmpty(const std::string& text) {
  return text.empty() ? Value() : Value(text);
}

Value toValue(const ScenarioStep& step) {
  return std::visit(
      Overloaded{
          [](const Change& change) { return schedcheck::toValue(change); },
          [](const Expectation& expectation) {
            const std::vector<Value> nodes(expectation.on.begin(), expectation.on.end());
            return Value::record({{"expect", expectation.pod.text()},
                                  {"is", podStates()[static_cast<std::size_t>(expectation.is)]},
                                  {"on", nodes.empty() ? Value() : Value::list(nodes)}});
          },
          [](const Holds& holds) { return Value::map({{"holds", holds.property}}); },
          [](const Pace& pace) { return Value::map({{"pace", pace.manual ? "manual" : "auto"}}); },
          [](const Run& run) {
            return Value::record({{run.optional ? "try" : "run", run.step.action},
                                  {"of", unlessEmpty(run.step.of)},
                                  {"choice", unlessEmpty(run.step.choice)}});
          },
          [](const Wait& wait) { return Value::map({{"wait", Value::count(wait.seconds)}}); }},
      step);
}

}  // namespace

std::string Expectation::text() const {
  std::vector<std::string> nodes;
  nodes.reserve(on.size());
  for (const Symbol node : on) nodes.push_back(node.text());
  return pod.text() + " is " + podStates()[static_cast<std::size_t>(is)] +
         (on.empty() ? "" : " on " + join(nodes, " or "));
}

std::string StepName::text() const {
  return action + (of.empty() ? "" : " " + of) + (choice.empty() ? "" : " (" + choice + ")");
}

bool Scenario::isPlain() const {
  return std::ranges::all_of(steps, [](const ScenarioStep& step) {
    return std::holds_alternative<Change>(step) || std::holds_alternative<Expectation>(step);
  });
}

Scenario parseScenario(const Document& document) {
  requireOwnKind(document, "Scenario");
  document.allowKeys({"apiVersion", "kind", "name", "description", "config", "plugins", "steps"});
  const auto plugins = document["plugins"].list();
  for (const Document& plugin : plugins) declareKinds(plugin);
  Scenario scenario{document.required("name").text(),
                    document.textOr("description"),
                    parseConfig(document["config"]),
                    {plugins.begin(), plugins.end()},
                    {}};
  for (const Document& step : document.required("steps").list()) {
    scenario.steps.push_back(parseStep(step));
  }
  resolvePriorities(scenario.steps);
  return scenario;
}

Value toValue(const Scenario& scenario) {
  std::vector<Value> plugins;
  plugins.reserve(scenario.plugins.size());
  for (const Document& plugin : scenario.plugins) plugins.push_back(plugin.value());
  std::vector<Value> steps;
  steps.reserve(scenario.steps.size());
  for (const ScenarioStep& step : scenario.steps) steps.push_back(toValue(step));
  return Value::record({{"apiVersion", ownApiVersion},
                        {"kind", "Scenario"},
                        {"name", scenario.name},
                        {"description", scenario.description},
                        {"config", scenario.config.body},
                        {"plugins", plugins.empty() ? Value() : Value::list(plugins)},
                        {"steps", Value::list(steps)}});
}

}  // namespace schedcheck
