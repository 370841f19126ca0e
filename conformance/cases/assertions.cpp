#include "conformance/cases/assertions.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "checker/replay/replay.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

/// Returns a field that the target must have reported.
const Value& requiredField(const Value& report, Symbol key) {
  if (!report.has(key)) throw TargetError("the target's report lacks " + quote(key.text()));
  return report[key];
}

/// Drops the namespace "default" from a pod reference, since a target may spell it out.
std::string withoutDefaultNamespace(const std::string& reference) {
  const std::string prefix = "Pod/default/";
  return reference.starts_with(prefix) ? "Pod/" + reference.substr(prefix.size()) : reference;
}

Value entryFor(const ObjectKey& pod, const Value& byPod) {
  for (const auto& [key, value] : byPod.entries()) {
    if (withoutDefaultNamespace(key.text()) == pod.text()) return value;
  }
  return {};
}

std::string mismatch(const std::string& what, const Value& wanted, const Value& actual) {
  if (equalIgnoringEmpty(wanted, actual)) return "";
  return "expected " + what + " to be " + compactJson(wanted) + ", but found " +
         (actual.isNull() ? "none" : compactJson(actual));
}

Value sorted(const Value& list) {
  std::vector<std::string> texts = textsOf(list);
  std::ranges::sort(texts);
  return strings(texts);
}

/// Checks one key of an `inspect` step.
std::string inspect(const ObjectKey& pod, const std::string& key, const Value& wanted,
                    const Observation& observed) {
  if (key == "in") {
    const std::vector<std::string> places = placesOf(pod, observed);
    if (places.size() == 1 && std::ranges::count(wanted.items(), Value(places[0])) > 0) return "";
    return "expected that " + pod.text() + " is " + join(textsOf(wanted), " or ") + ", but it is " +
           join(places, " and ");
  }
  if (key == "nominator") {
    return mismatch("the nominator's node for " + pod.text(), wanted,
                    entryFor(pod, requiredField(requiredField(observed, "queue"), "nominations")));
  }
  const Value state = entryFor(pod, requiredField(observed, "pods"));
  if (state.isNull()) return pod.text() + " is gone";
  if (key == "nominated")
    return mismatch("the nominated node of " + pod.text(), wanted, state[key]);
  const Value& actual = requiredField(state, key);
  const std::string what = "the " + key + " of " + pod.text();
  return key == "rejectors" ? mismatch(what, sorted(wanted), sorted(actual))
                            : mismatch(what, wanted, actual);
}

bool matchesCall(const Value& pattern, const Value& call) {
  return std::ranges::all_of(pattern.keys(), [&](Symbol key) {
    return withoutDefaultNamespace(pattern[key].text()) ==
           withoutDefaultNamespace(call[key].text());
  });
}

/// Checks a `called` step: the patterns must match a subsequence of the calls, in order.
std::string missingCall(const Value& patterns, const Observation& observed) {
  std::span<const Value> calls = requiredField(observed, "calls").items();
  for (const Value& pattern : patterns.items()) {
    const auto at =
        std::ranges::find_if(calls, [&](const Value& call) { return matchesCall(pattern, call); });
    if (at == calls.end()) {
      return "expected the call " + compactJson(pattern) +
             (&pattern == patterns.items().data() ? "" : " next") + ", but there was none";
    }
    calls = {at + 1, calls.end()};
  }
  return "";
}

std::string forbiddenCall(const Value& pattern, const Observation& observed) {
  for (const Value& call : requiredField(observed, "calls").items()) {
    if (matchesCall(pattern, call))
      return "expected no call " + compactJson(pattern) + ", but found " + compactJson(call);
  }
  return "";
}

std::string invariantFailure(const std::string& invariant, const Value& queue) {
  if (invariant == "no-in-flight-leak") {
    const std::string pods =
        mismatch("the pods in flight", Value::list({}), requiredField(queue, "in-flight"));
    return pods.empty() ? mismatch("the number of kept events", Value::count(0),
                                   requiredField(queue, "events"))
                        : pods;
  }
  if (invariant == "no-leaks") {
    const std::string kept = mismatch("the number of empty nominations", Value::count(0),
                                      requiredField(queue, "emptyNominations"));
    const bool isEmpty =
        std::ranges::all_of(queuePlaces, [&](Symbol place) { return queue[place].size() == 0; });
    return kept.empty() && isEmpty ? mismatch("the sum of scheduler_unschedulable_pods",
                                              Value::count(0), requiredField(queue, "reasons"))
                                   : kept;
  }
  for (const std::string place : queuePlaces | std::views::take(4)) {
    const std::string failure =
        mismatch("the gauge " + quote(place), Value::count(queue[place].size()),
                 requiredField(requiredField(queue, "gauges"), place));
    if (!failure.empty()) return failure;
  }
  return "";
}

/// Returns the pods that a `boundAreOneOf` step names and that are not pending.
std::set<ObjectKey> placedAmong(const StateAssertion& assertion, const Observation& observed) {
  std::set<ObjectKey> placed;
  for (const ObjectKey& pod : assertion.alternatives | std::views::join) {
    const auto actual = stateOf(pod, observed);
    if (!actual || actual->is != Expectation::Is::Pending) placed.insert(pod);
  }
  return placed;
}

std::string wrongPodsBound(const StateAssertion& assertion, const Observation& observed) {
  const auto textOf = [](const auto& pods) {
    return pods.empty() ? "none" : join(mapToVector(pods, &ObjectKey::text), " and ");
  };
  const std::set<ObjectKey> placed = placedAmong(assertion, observed);
  for (const ObjectKey& pod : placed) {
    std::string failure = unmet({pod, Expectation::Is::Bound, {}, {}}, stateOf(pod, observed));
    if (!failure.empty()) return failure;
  }
  const auto isActual = [&](const std::vector<ObjectKey>& pods) {
    return std::set(pods.begin(), pods.end()) == placed;
  };
  if (std::ranges::any_of(assertion.alternatives, isActual)) return "";
  return "expected the bound pods to be " +
         join(mapToVector(assertion.alternatives, textOf), ", or ") + ", but found " +
         textOf(placed);
}

std::string mismatchOf(const StateAssertion& assertion, const Observation& observed) {
  if (!assertion.alternatives.empty()) return wrongPodsBound(assertion, observed);
  const Value& subject = assertion.body[assertion.verb];
  if (assertion.verb == "called") return missingCall(subject, observed);
  if (assertion.verb == "notCalled") return forbiddenCall(subject, observed);
  if (assertion.verb == "invariant")
    return invariantFailure(subject.text(), requiredField(observed, "queue"));
  for (const auto& [key, wanted] : assertion.body.entries()) {
    if (key == assertion.verb) continue;
    const std::string failure = inspect(assertion.pod.value(), key.text(), wanted, observed);
    if (!failure.empty()) return failure;
  }
  return "";
}

std::string mismatchOf(const Operation& operation, const Observation& observed) {
  if (operation.verb != "pop") return "";
  const std::string wanted = withoutDefaultNamespace(operation.body["pop"].text());
  const std::string popped = withoutDefaultNamespace(requiredField(observed, "popped").text());
  return wanted == "any" || wanted == popped
             ? ""
             : "expected to pop " + wanted + ", but popped " + popped;
}

}  // namespace

Value reportOf(const Object& pod) {
  const auto unlessEmpty = [](Symbol name) { return name.empty() ? Value() : Value(name); };
  // Releases differ in when they clear the nomination of a bound pod, which has no effect.
  return Value::record(
      {{"is", podStateNames().at(toIndex(schedcheck::stateOf(pod).is))},
       {"node", unlessEmpty(pod.node)},
       {"nominated", pod.node.empty() ? unlessEmpty(pod.nominatedNode) : Value()}});
}

std::optional<Expectation> stateOf(const ObjectKey& pod, const Observation& observed) {
  const Value state = entryFor(pod, requiredField(observed, "pods"));
  if (state.isNull()) return std::nullopt;
  const auto is = std::ranges::find(podStateNames(), state["is"].text());
  if (is == podStateNames().end())
    throw TargetError("the target's report does not say what " + pod.text() + " is");
  Expectation actual{pod, static_cast<Expectation::Is>(is - podStateNames().begin()), {}, {}};
  if (!state["node"].text().empty()) actual.on.push_back(state["node"].symbol());
  return actual;
}

bool canNeverBeMet(const ScenarioStep& step, const Observation& observed) {
  if (const auto* assertion = std::get_if<StateAssertion>(&step);
      assertion != nullptr && !assertion->alternatives.empty()) {
    const std::set<ObjectKey> placed = placedAmong(*assertion, observed);
    return std::ranges::none_of(assertion->alternatives, [&](const std::vector<ObjectKey>& pods) {
      return std::ranges::includes(std::set(pods.begin(), pods.end()), placed);
    });
  }
  const auto* expectation = std::get_if<Expectation>(&step);
  if (expectation == nullptr) return false;
  const auto actual = stateOf(expectation->pod, observed);
  if (!actual) return true;
  // A pod passes through the states in the order in which they are declared.
  return actual->is > expectation->is ||
         (!actual->on.empty() && !expectation->on.empty() &&
          std::ranges::count(expectation->on, actual->on.front()) == 0);
}

bool mayHoldByInaction(const ScenarioStep& step, const Observation& before,
                       const Observation& observed) {
  std::optional<ObjectKey> pod;
  if (const auto* expectation = std::get_if<Expectation>(&step)) pod = expectation->pod;
  if (const auto* assertion = std::get_if<StateAssertion>(&step)) {
    if (!assertion->alternatives.empty()) return true;
    pod = assertion->pod;
  }
  if (!pod) return false;
  const Value report = entryFor(*pod, observed["pods"]);
  return report["is"].text() == "pending" || report == entryFor(*pod, before["pods"]);
}

bool hasPendingPod(const Observation& observed) {
  return std::ranges::any_of(observed["pods"].items(),
                             [](const Value& pod) { return pod["is"].text() == "pending"; });
}

std::vector<std::string> placesOf(const ObjectKey& pod, const Observation& observed) {
  std::vector<std::string> places;
  for (const char* place : queuePlaces) {
    for (const Value& other : requiredField(observed, "queue")[place].items()) {
      if (withoutDefaultNamespace(other.text()) == pod.text()) places.emplace_back(place);
    }
  }
  if (places.empty()) places.emplace_back("nowhere");
  return places;
}

std::string failureOf(const ScenarioStep& step, const Observation& observed) {
  if (const auto* expectation = std::get_if<Expectation>(&step))
    return unmet(*expectation, stateOf(expectation->pod, observed));
  if (const auto* assertion = std::get_if<StateAssertion>(&step))
    return mismatchOf(*assertion, observed);
  if (const auto* operation = std::get_if<Operation>(&step))
    return mismatchOf(*operation, observed);
  const auto* propertyAssertion = std::get_if<PropertyAssertion>(&step);
  if (propertyAssertion == nullptr ||
      std::ranges::count(requiredField(observed, "violated").items(),
                         Value(propertyAssertion->property)) == 0)
    return "";
  return propertyAssertion->property + " is violated";
}

}  // namespace schedcheck::conformance
