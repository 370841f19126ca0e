// Checks a target's observation against the assertions of a scenario: `expect`,
// `boundAreOneOf`, `inspect`, `called`, `notCalled`, `invariant`, `holds`, and the pod that a `pop`
// names. These functions only read observations. CaseRunner decides when to take one.
#pragma once

#include <optional>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// Returns why the observation fails the step, or an empty text if it meets the step or the step
/// asserts nothing. Throws TargetError if the observation lacks the data that the step is about, so
/// that missing data never counts as a pass.
std::string failureOf(const ScenarioStep& step, const Observation& observed);

/// Returns true if no later observation can meet the step, because a binding or a deletion is never
/// undone.
bool canNeverBeMet(const ScenarioStep& step, const Observation& observed);

/// Returns true if a step that is met might be met only because the scheduler has not acted yet.
/// That is so if its pod is pending, or is unchanged since before the last action.
bool mayHoldByInaction(const ScenarioStep& step, const Observation& before,
                       const Observation& observed);

bool hasPendingPod(const Observation& observed);

/// Returns the fields of a pod that every target can report: `is`, `node` and `nominated`.
Value reportOf(const Object& pod);

/// Returns the state in which the pod was observed, or nothing if the pod does not exist.
std::optional<Expectation> stateOf(const ObjectKey& pod, const Observation& observed);

/// The keys of an observation's `queue` that list pods. All but the last have a gauge.
constexpr std::array<const char*, 5> queuePlaces{"active", "backoff", "unschedulable", "gated",
                                                 "in-flight"};

/// Returns each of `queuePlaces` that lists the pod, once for each time that it does. The result is
/// {"nowhere"} if none does.
std::vector<std::string> placesOf(const ObjectKey& pod, const Observation& observed);

}  // namespace schedcheck::conformance
