// Holds what a target reported against what a step expects.
#pragma once

#include <optional>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

/// Why the observation fails the step; empty if it does not, or if the step expects nothing. A
/// report that lacks what the step is about is a Setback, never a pass.
std::string failureOf(const ScenarioStep& step, const Observation& seen);

/// Whether no later observation can meet the step, since a binding or a deletion is never undone.
bool isBeyondReach(const ScenarioStep& step, const Observation& seen);

/// Whether a step that is met could be so because the scheduler has done nothing: it is about a pod
/// that is pending, or that is as it was before the last action.
bool restsOnInaction(const ScenarioStep& step, const Observation& before, const Observation& seen);

bool hasPendingPod(const Observation& seen);

/// What every target can say of a pod.
Value reportOf(const Object& pod);

/// None if the pod is gone.
std::optional<Expectation> stateOf(const ObjectKey& pod, const Observation& seen);

/// The parts of a queue's report that list pods.
constexpr std::array<const char*, 5> queuePlaces{"active", "backoff", "unschedulable", "gated",
                                                 "in-flight"};

/// Each place of the queue that has the pod, as often as it does; or "nowhere".
std::vector<std::string> placesOf(const ObjectKey& pod, const Observation& seen);

}  // namespace schedcheck::conformance
