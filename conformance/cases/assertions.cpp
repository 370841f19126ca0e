#include "conformance/cases/assertions.hpp"

#include <algorithm>
#include <ranges>

#include "checker/replay/replay.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

const Value& reported(const Value& report, Symbol key) {
  if (!report.has(key)) throw TargetError("the target's report lacks " + quote(key.text()));
  return report[key];
}

/// The namespace "default" may be spelled out.
std::string shortened(const std::string& reference) {
  const std::string prefix = "Pod/default/";
  return reference.starts_with(prefix) ? "Pod/" + reference.substr(prefix.size()) : reference;
}

Value entryFor(const ObjectKey& pod, const Value& byPod) {
  for (const auto& [key, value] : byPod.entries()) {
    if (shortened(key.text()) == pod.text()) return value;
  }
  return {};
}

std::string mismatch(const std::string& what, const Value& wanted, const Value& actual) {
  if (alike(wanted, actual)) return "";
  return "expected " + what + " to be " + compactJson(wanted) + ", but found " +
         (actual.isNull() ? "none" : compactJson(actual));
}

Value sorted(const Value& list) {
  std::vector<std::string> texts = textsOf(list);
  std::ranges::sort(texts);
  return strings(texts);
}

std::string inspect(const ObjectKey& pod, const std::string& key, const Value& wanted,
                    const Observation& seen) {
  if (key == "in") {
    const std::vector<std::string> places = placesOf(pod, seen);
    if (places.size() == 1 && std::ranges::count(wanted.items(), Value(places[0])) > 0) return "";
    return "expected that " + pod.text() + " is " + join(textsOf(wanted), " or ") + ", but it is " +
           join(places, " and ");
  }
  if (key == "nominator") {
    return mismatch("the nominator's node for " + pod.text(), wanted,
                    entryFor(pod, reported(reported(seen, "queue"), "nominations")));
  }
  const Value state = entryFor(pod, reported(seen, "pods"));
  if (state.isNull()) return pod.text() + " is gone";
  if (key == "nominated")
    return mismatch("the nominated node of " + pod.text(), wanted, state[key]);
  const Value& actual = reported(state, key);
  const std::string what = "the " + key + " of " + pod.text();
  return key == "rejectors" ? mismatch(what, sorted(wanted), sorted(actual))
                            : mismatch(what, wanted, actual);
}

bool fits(const Value& pattern, const Value& call) {
  return std::ranges::all_of(pattern.keys(), [&](Symbol key) {
    return shortened(pattern[key].text()) == shortened(call[key].text());
  });
}

std::string missingCall(const Value& patterns, const Observation& seen) {
  std::span<const Value> calls = reported(seen, "calls").items();
  for (const Value& pattern : patterns.items()) {
    const auto at =
        std::ranges::find_if(calls, [&](const Value& call) { return fits(pattern, call); });
    if (at == calls.end()) {
      return "expected the call " + compactJson(pattern) +
             (&pattern == patterns.items().data() ? "" : " next") + ", but there was none";
    }
    calls = {at + 1, calls.end()};
  }
  return "";
}

std::string forbiddenCall(const Value& pattern, const Observation& seen) {
  for (const Value& call : reported(seen, "calls").items()) {
    if (fits(pattern, call))
      return "expected no call " + compactJson(pattern) + ", but found " + compactJson(call);
  }
  return "";
}

std::string breachOf(const std::string& invariant, const Value& queue) {
  if (invariant == "no-in-flight-leak") {
    const std::string pods =
        mismatch("the pods in flight", Value::list({}), reported(queue, "in-flight"));
    return pods.empty()
               ? mismatch("the number of kept events", Value::count(0), reported(queue, "events"))
               : pods;
  }
  for (const std::string place : queuePlaces | std::views::take(4)) {
    const std::string failure =
        mismatch("the gauge " + quote(place), Value::count(queue[place].size()),
                 reported(reported(queue, "gauges"), place));
    if (!failure.empty()) return failure;
  }
  return "";
}

std::string mismatchOf(const StateAssertion& inspection, const Observation& seen) {
  const Value& subject = inspection.body[inspection.verb];
  if (inspection.verb == "called") return missingCall(subject, seen);
  if (inspection.verb == "notCalled") return forbiddenCall(subject, seen);
  if (inspection.verb == "invariant") return breachOf(subject.text(), reported(seen, "queue"));
  for (const auto& [key, wanted] : inspection.body.entries()) {
    if (key == inspection.verb) continue;
    const std::string failure = inspect(inspection.pod.value(), key.text(), wanted, seen);
    if (!failure.empty()) return failure;
  }
  return "";
}

std::string mismatchOf(const Operation& operation, const Observation& seen) {
  if (operation.verb != "pop") return "";
  const std::string wanted = shortened(operation.body["pop"].text());
  const std::string popped = shortened(reported(seen, "popped").text());
  return wanted == "any" || wanted == popped
             ? ""
             : "expected to pop " + wanted + ", but popped " + popped;
}

}  // namespace

Value reportOf(const Object& pod) {
  const auto unlessEmpty = [](Symbol name) { return name.empty() ? Value() : Value(name); };
  // Releases differ in when they clear the nomination of a bound pod, which has no effect.
  return Value::record(
      {{"is", podStateNames().at(number(schedcheck::stateOf(pod).is))},
       {"node", unlessEmpty(pod.node)},
       {"nominated", pod.node.empty() ? unlessEmpty(pod.nominatedNode) : Value()}});
}

std::optional<Expectation> stateOf(const ObjectKey& pod, const Observation& seen) {
  const Value state = entryFor(pod, reported(seen, "pods"));
  if (state.isNull()) return std::nullopt;
  const auto is = std::ranges::find(podStateNames(), state["is"].text());
  if (is == podStateNames().end())
    throw TargetError("the target's report does not say what " + pod.text() + " is");
  Expectation actual{pod, static_cast<Expectation::Is>(is - podStateNames().begin()), {}, {}};
  if (!state["node"].text().empty()) actual.on.push_back(state["node"].symbol());
  return actual;
}

bool isBeyondReach(const ScenarioStep& step, const Observation& seen) {
  const auto* expectation = std::get_if<Expectation>(&step);
  if (expectation == nullptr) return false;
  const auto actual = stateOf(expectation->pod, seen);
  if (!actual) return true;
  // A pod passes through the states in the order in which they are declared.
  return actual->is > expectation->is ||
         (!actual->on.empty() && !expectation->on.empty() &&
          std::ranges::count(expectation->on, actual->on.front()) == 0);
}

bool restsOnInaction(const ScenarioStep& step, const Observation& before, const Observation& seen) {
  std::optional<ObjectKey> pod;
  if (const auto* expectation = std::get_if<Expectation>(&step)) pod = expectation->pod;
  if (const auto* inspection = std::get_if<StateAssertion>(&step)) pod = inspection->pod;
  if (!pod) return false;
  const Value report = entryFor(*pod, seen["pods"]);
  return report["is"].text() == "pending" || report == entryFor(*pod, before["pods"]);
}

bool hasPendingPod(const Observation& seen) {
  return std::ranges::any_of(seen["pods"].items(),
                             [](const Value& pod) { return pod["is"].text() == "pending"; });
}

std::vector<std::string> placesOf(const ObjectKey& pod, const Observation& seen) {
  std::vector<std::string> places;
  for (const char* place : queuePlaces) {
    for (const Value& other : reported(seen, "queue")[place].items()) {
      if (shortened(other.text()) == pod.text()) places.emplace_back(place);
    }
  }
  if (places.empty()) places.emplace_back("nowhere");
  return places;
}

std::string failureOf(const ScenarioStep& step, const Observation& seen) {
  if (const auto* expectation = std::get_if<Expectation>(&step))
    return unmet(*expectation, stateOf(expectation->pod, seen));
  if (const auto* inspection = std::get_if<StateAssertion>(&step))
    return mismatchOf(*inspection, seen);
  if (const auto* operation = std::get_if<Operation>(&step)) return mismatchOf(*operation, seen);
  const auto* holds = std::get_if<PropertyAssertion>(&step);
  if (holds == nullptr ||
      std::ranges::count(reported(seen, "violated").items(), Value(holds->property)) == 0)
    return "";
  return holds->property + " is violated";
}

}  // namespace schedcheck::conformance
