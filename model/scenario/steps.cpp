#include "model/scenario/steps.hpp"

#include <algorithm>

#include "support/algorithm.hpp"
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

const std::vector<std::string>& breakpointVerbs() {
  static const std::vector<std::string> names{"hold", "resume", "fail"};
  return names;
}

const std::vector<std::string>& breakpointNames() {
  static const std::vector<std::string> names{"filter", "preempt", "failure", "requeue",
                                              "status", "evict",   "permit",  "bind"};
  return names;
}

ObjectKey parsePodName(const Document& reference) {
  const ObjectKey name = parseName(reference);
  if (name.kind != Kind::Pod) reference.fail("this step is about a pod");
  return name;
}

Breakpoint parseBreakpoint(const Document& step, const std::string& verb) {
  step.allowKeys({verb, "at"});
  const Breakpoint breakpoint{
      static_cast<Breakpoint::Verb>(std::ranges::find(breakpointVerbs(), verb) -
                                    breakpointVerbs().begin()),
      parsePodName(step[verb]),
      static_cast<Breakpoint::At>(step.required("at").oneOf(breakpointNames())), step.place};
  if (breakpoint.verb == Breakpoint::Verb::Fail && breakpoint.at != Breakpoint::At::Bind &&
      breakpoint.at != Breakpoint::At::Evict)
    step["at"].fail("only a bind or an evict can fail");
  return breakpoint;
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
      verb == "inspect" ? step.map().size() == 1 : equalIgnoringEmpty(parsed.body[verb], {});
  if (saysNothing) step.fail(quote(verb) + " says nothing");
  if (step.has("in") && step["in"].list().empty()) step["in"].fail("'in' names no place");
  return parsed;
}

StateAssertion parseAssertion(const Document& step, const Document& row) {
  StateAssertion assertion{parseTyped(step, row)};
  for (const Document& pods : step["boundAreOneOf"].list())
    assertion.alternatives.push_back(mapToVector(pods.list(), parsePodName));
  if (step.has("boundAreOneOf") &&
      std::ranges::all_of(assertion.alternatives, &std::vector<ObjectKey>::empty))
    step.fail("'boundAreOneOf' names no pod");
  return assertion;
}

Operation parseOperation(const Document& step, const Document& row) {
  Operation operation{parseTyped(step, row)};
  if (row.key == "nominate") step.required("node");
  if (row.key != "event") return operation;
  const Document& actionName = step.required("action");
  const Document actions{
      .shape = Document::Shape::List, .place = actionName.place, .children = {actionName}};
  operation.event = parseEvent(step["event"], actions);
  if (operation.event.scope == Scope::Wildcard) step["event"].fail("an event has one resource");
  return operation;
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
  return breakpointNames().at(static_cast<std::size_t>(at));
}

std::string Breakpoint::notReachedMessage() const {
  return pod.text() + " has not come to its hold at " + point() + ", so the race was not forced";
}

std::string Expectation::text() const {
  return pod.text() + " is " + podStateNames()[static_cast<std::size_t>(is)] +
         (on.empty() ? "" : " on " + join(mapToVector(on, &Symbol::text), " or "));
}

std::string StepName::text() const {
  return action + (of.empty() ? "" : " " + of) + (choice.empty() ? "" : " (" + choice + ")");
}

ScenarioStep parseStep(const Document& step) {
  requireNonEmptyStep(step);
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
  for (const std::string& verb : breakpointVerbs()) {
    if (step.has(verb)) return parseBreakpoint(step, verb);
    verbs.push_back(verb);
  }
  for (const Document& row : table()["operations"].map()) {
    if (step.has(row.key)) return parseOperation(step, row);
    verbs.push_back(row.key);
  }
  for (const Document& row : table()["inspections"].map()) {
    if (step.has(row.key)) return parseAssertion(step, row);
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
            return Value::record(
                {{"expect", expectation.pod.text()},
                 {"is", podStateNames()[static_cast<std::size_t>(expectation.is)]},
                 {"on", Value::listOrNull({expectation.on.begin(), expectation.on.end()})}});
          },
          [](const PropertyAssertion& holds) { return Value::map({{"holds", holds.property}}); },
          [](const SteppingMode& pace) {
            return Value::map({{"pace", pace.manual ? "manual" : "auto"}});
          },
          [](const Run& run) {
            return Value::record({{run.optional ? "try" : "run", run.step.action},
                                  {"of", Value::textOrNull(run.step.of)},
                                  {"choice", Value::textOrNull(run.step.choice)}});
          },
          [](const Wait& wait) { return Value::map({{"wait", Value::count(wait.seconds)}}); },
          [](const Breakpoint& breakpoint) {
            return Value::map({{breakpointVerbs().at(static_cast<std::size_t>(breakpoint.verb)),
                                breakpoint.pod.text()},
                               {"at", breakpoint.point()}});
          },
          [](const TypedStep& typed) { return typed.body; }},
      step);
}

}  // namespace schedcheck
