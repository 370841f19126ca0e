#include "model/scenario/steps.hpp"

#include <algorithm>

#include "support/overloaded.hpp"

namespace schedcheck {
namespace {

Expectation parseExpectation(const Document& step) {
  step.allowKeys({"expect", "is", "on"});
  Expectation expectation{parseName(step["expect"]),
                          static_cast<Expectation::Is>(step.required("is").oneOf(podStateNames())),
                          {},
                          step.place};
  if (expectation.pod.kind != Kind::Pod) step["expect"].fail("an expectation is about a pod");
  for (const Document& node : step["on"].list()) expectation.on.emplace_back(node.text());
  if (step.has("on") && expectation.on.empty()) step["on"].fail("'on' names no node");
  return expectation;
}

const Document& table() {
  static const Document document = embeddedDocument("model/scenario/steps.yaml");
  return document;
}

const std::vector<std::string>& holdVerbs() {
  static const std::vector<std::string> names{"hold", "resume", "fail"};
  return names;
}

const std::vector<std::string>& holdPoints() {
  static const std::vector<std::string> names{"filter", "preempt", "failure", "requeue",
                                              "status", "evict",   "permit",  "bind"};
  return names;
}

ObjectKey parsePodName(const Document& reference) {
  const ObjectKey name = parseName(reference);
  if (name.kind != Kind::Pod) reference.fail("this step is about a pod");
  return name;
}

Breakpoint parseHold(const Document& step, const std::string& verb) {
  step.allowKeys({verb, "at"});
  const Breakpoint hold{
      static_cast<Breakpoint::Verb>(std::ranges::find(holdVerbs(), verb) - holdVerbs().begin()),
      parsePodName(step[verb]),
      static_cast<Breakpoint::At>(step.required("at").oneOf(holdPoints())), step.place};
  if (hold.verb == Breakpoint::Verb::Fail && hold.at != Breakpoint::At::Bind &&
      hold.at != Breakpoint::At::Evict)
    step["at"].fail("only a bind or an evict can fail");
  return hold;
}

TypedStep parseTyped(const Document& step, const Document& row) {
  const std::string& verb = row.key;
  TypedStep parsed{
      verb, strictlyTyped(step, *parseType(row, verb, stepTypes()), verb), {}, step.place};
  const std::string& subject = parsed.body[verb].text();
  const bool isAboutPod = verb == "pop" ? subject != "any" && subject != "nothing"
                                        : row[verb].scalar == "string" && verb != "event";
  if (isAboutPod) parsed.pod = parsePodName(step[verb]);
  const bool saysNothing =
      verb == "inspect" ? step.map().size() == 1 : alike(parsed.body[verb], {});
  if (saysNothing) step.fail(quote(verb) + " says nothing");
  if (step.has("in") && step["in"].list().empty()) step["in"].fail("'in' names no place");
  return parsed;
}

Operation parseOperation(const Document& step, const Document& row) {
  Operation operation{parseTyped(step, row)};
  if (row.key == "nominate") step.required("node");
  if (row.key != "event") return operation;
  Document actions = step.required("action");
  actions.children = {actions};
  actions.shape = Document::Shape::List;
  operation.event = parseEvent(step["event"], actions);
  if (operation.event.scope == Scope::Wildcard) step["event"].fail("an event has one resource");
  return operation;
}

Value unlessEmpty(const std::string& text) {
  return text.empty() ? Value() : Value(text);
}

}  // namespace

const std::vector<std::string>& podStateNames() {
  static const std::vector<std::string> names{"pending", "bound", "terminating"};
  return names;
}

const NamedTypes& stepTypes() {
  static const NamedTypes types = parseTypes(table()["types"]);
  return types;
}

const std::string& Breakpoint::point() const {
  return holdPoints().at(static_cast<std::size_t>(at));
}

std::string Breakpoint::missed() const {
  return pod.text() + " has not come to its hold at " + point() + ", so the race was not forced";
}

std::string Expectation::text() const {
  std::vector<std::string> nodes;
  nodes.reserve(on.size());
  for (const Symbol node : on) nodes.push_back(node.text());
  return pod.text() + " is " + podStateNames()[static_cast<std::size_t>(is)] +
         (on.empty() ? "" : " on " + join(nodes, " or "));
}

std::string StepName::text() const {
  return action + (of.empty() ? "" : " " + of) + (choice.empty() ? "" : " (" + choice + ")");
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
  std::vector<std::string> verbs{"create", "patch", "terminate", "delete", "expect",
                                 "holds",  "pace",  "run",       "try",    "wait"};
  for (const std::string& verb : holdVerbs()) {
    if (step.has(verb)) return parseHold(step, verb);
    verbs.push_back(verb);
  }
  for (const Document& row : table()["operations"].map()) {
    if (step.has(row.key)) return parseOperation(step, row);
    verbs.push_back(row.key);
  }
  for (const Document& row : table()["inspections"].map()) {
    if (step.has(row.key)) return StateAssertion{parseTyped(step, row)};
    verbs.push_back(row.key);
  }
  step.allowKeys(verbs);
  if (step.map().size() != 1) step.fail("a step does exactly one thing");
  if (step.has("holds")) return PropertyAssertion{step["holds"].text(), step.place};
  if (step.has("pace")) return SteppingMode{step["pace"].oneOf({"auto", "manual"}) == 1};
  return Wait{static_cast<int>(step["wait"].integer(1, longestWait))};
}

Value toValue(const ScenarioStep& step) {
  return std::visit(
      Overloaded{
          [](const Change& change) { return schedcheck::toValue(change); },
          [](const Expectation& expectation) {
            const std::vector<Value> nodes(expectation.on.begin(), expectation.on.end());
            return Value::record({{"expect", expectation.pod.text()},
                                  {"is", podStateNames()[static_cast<std::size_t>(expectation.is)]},
                                  {"on", nodes.empty() ? Value() : Value::list(nodes)}});
          },
          [](const PropertyAssertion& holds) { return Value::map({{"holds", holds.property}}); },
          [](const SteppingMode& pace) {
            return Value::map({{"pace", pace.manual ? "manual" : "auto"}});
          },
          [](const Run& run) {
            return Value::record({{run.optional ? "try" : "run", run.step.action},
                                  {"of", unlessEmpty(run.step.of)},
                                  {"choice", unlessEmpty(run.step.choice)}});
          },
          [](const Wait& wait) { return Value::map({{"wait", Value::count(wait.seconds)}}); },
          [](const Breakpoint& hold) {
            return Value::map(
                {{holdVerbs().at(static_cast<std::size_t>(hold.verb)), hold.pod.text()},
                 {"at", hold.point()}});
          },
          [](const TypedStep& typed) { return typed.body; }},
      step);
}

}  // namespace schedcheck
