#include "conformance/trial.hpp"

#include <algorithm>

#include "checker/runner.hpp"
#include "conformance/inspection.hpp"
#include "conformance/interrupt.hpp"
#include "model/json.hpp"

namespace schedcheck::conformance {
namespace {

std::string textOf(const ScenarioStep& step) {
  if (const auto* change = std::get_if<Change>(&step)) return change->text();
  std::vector<std::string> words;
  for (const auto& [key, value] : toValue(step).entries()) {
    words.push_back(key.text() + " " +
                    (value.shape() == Value::Shape::String ? value.text() : compactJson(value)));
  }
  return join(words, " ");
}

/// A line for each pod of the report.
std::vector<std::string> linesOf(const Observation& seen) {
  std::vector<std::string> lines;
  for (const auto& [name, pod] : seen["pods"].entries()) {
    std::string& line = lines.emplace_back(name.text() + " is " + pod["is"].text());
    if (!pod["node"].text().empty()) line += " on " + pod["node"].text();
    if (!pod["nominated"].text().empty()) line += ", nominated for " + pod["nominated"].text();
  }
  if (seen.has("pods")) return lines;
  for (const char* place : queuePlaces) {
    for (const Value& pod : seen["queue"][place].items())
      lines.push_back(pod.text() + " is " + place);
  }
  return lines;
}

bool expects(const ScenarioStep& step) {
  const auto* operation = std::get_if<Operation>(&step);
  if (operation != nullptr)
    return operation->verb == "pop" && operation->body["pop"].text() != "any";
  return std::holds_alternative<Expectation>(step) || std::holds_alternative<Inspection>(step) ||
         std::holds_alternative<Holds>(step);
}

/// Stray pods and a cluster that is simply full look like a lost wake-up, but for this control.
void addControl(Target& target, const ScenarioStep& step, const Observation& seen,
                CaseResult& result) {
  const auto* expectation = std::get_if<Expectation>(&step);
  if (expectation == nullptr || expectation->is != Expectation::Is::Bound ||
      !target.offer().capabilities.contains("restart")) {
    return;
  }
  const auto actual = stateOf(expectation->pod, seen);
  if (!actual || actual->is != Expectation::Is::Pending) return;
  const auto isMet = [&](const Observation& one) { return failureOf(step, one).empty(); };
  try {
    const Observation afresh = target.restart();
    result.lostWakeup = isMet(afresh) || isMet(target.lookAgain(afresh, isMet));
  } catch (const Setback& setback) {
    result.reason += std::string("; the control broke off: ") + setback.what();
  }
}

void judge(Target& target, Trial& trial, CaseResult& result, std::string& where) {
  const Scenario& scenario = result.scenario;
  trial.start();
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    const ScenarioStep& step = scenario.steps[i];
    where = "step " + std::to_string(i + 1) + ": ";
    trial.take(step);
    const auto isMet = [&](const Observation& one) { return failureOf(step, one).empty(); };
    if (isMet(trial.seen())) continue;
    const Observation last = target.lookAgain(trial.seen(), isMet);
    if (isMet(last)) continue;
    result.outcome = Outcome::Fail;
    result.reason = where + failureOf(step, last);
    result.log = target.log();
    return addControl(target, step, last, result);
  }
  where.clear();
  if (std::ranges::none_of(scenario.steps, expects)) throw Setback("the scenario expects nothing");
}

}  // namespace

void Trial::start() {
  const Offer& offer = target_.offer();
  if (!offer.levels.contains(scenario_.level))
    throw Setback("the target has no " + nameOf(scenario_.level) + " level", Outcome::Unsupported);
  if (scenario_.config.hasExtenders)
    throw Setback("no target runs a case's extenders", Outcome::Unsupported);
  Scenario header{scenario_.name,   "", scenario_.config, scenario_.plugins, {}, scenario_.level,
                  scenario_.scripts};
  std::vector<std::string> lacking;
  for (const std::string& need : needsOf(scenario_)) {
    if (!offer.capabilities.contains(need)) lacking.push_back(need);
    header.tags.needs.push_back(parseDocuments("needs", need).at(0));
  }
  if (!lacking.empty()) throw Setback("the target lacks " + join(lacking), Outcome::Unsupported);
  target_.start(header);
  if (scenario_.level == Level::Queue) return;
  Catalog catalog;
  for (const Object* space : catalog.objects(impliedObjects(scenario_, catalog)))
    seen_ = target_.take(Change::create(blankObject(space->name)));
}

ScenarioStep Trial::actionOf(const Operation& operation) const {
  if (operation.verb == "pop") return Operation{{"pop", Value::map({{"pop", "any"}})}};
  if (operation.verb == "await") {
    const Offer& offer = target_.offer();
    return Wait{operation.body["await"].text() == "backoff" ? offer.backoffSeconds
                                                            : offer.flushSeconds};
  }
  return operation;
}

void Trial::take(const ScenarioStep& step) {
  checkInterrupt();
  if (std::holds_alternative<Expectation>(step) || std::holds_alternative<Inspection>(step)) return;
  const auto* operation = std::get_if<Operation>(&step);
  const ScenarioStep action = operation == nullptr ? step : actionOf(*operation);
  story_.push_back({textOf(action), {}});
  const std::vector<std::string> before = linesOf(seen_);
  seen_ = target_.take(action);
  for (const std::string& line : linesOf(seen_)) {
    if (std::ranges::count(before, line) == 0) story_.back().effects.push_back(line);
  }
}

CaseResult runCase(Target& target, const Scenario& scenario) {
  const auto started = search::Limits::Clock::now();
  CaseResult result{scenario, Outcome::Pass};
  Trial trial(target, scenario);
  std::string where;
  try {
    judge(target, trial, result, where);
  } catch (const Setback& setback) {
    result.outcome = setback.outcome;
    result.reason = where + setback.what();
    if (result.outcome != Outcome::Unsupported) result.log = target.log();
  }
  result.story = trial.story();
  result.seconds = search::secondsSince(started);
  return result;
}

}  // namespace schedcheck::conformance
