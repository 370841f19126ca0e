// An execution written down as a scenario, and what it takes for a real API server to accept one.
#pragma once

#include "checker/trace/trace.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// With no expectation yet. Unless `manual`, it has only the changes. Of a run that never ends it
/// has the prefix, and then asks for liveness.
Scenario toScenario(const Testbed& testbed, const Trace& execution, bool manual);
/// Those of its steps that follow the creation of the first objects.
std::vector<ScenarioStep> stepsOf(const Testbed& testbed, const Trace& execution, bool manual);

/// Gives a pod what an API server insists on and no scheduler reads, and takes away our own UID.
Object submittable(const Object& object);

/// The steps that bring a stored object about.
void addCreation(const Object& object, std::vector<ScenarioStep>& steps);

/// Creates the objects, the pending pods last, and then turns `before` into `after`.
Scenario scenarioOf(const std::vector<Value>& manifests, const Value& before, const Value& after);

/// Shrinking drops the creation of a namespace, since the reference can do without it.
void createNamespaces(Scenario& scenario);

bool passesRealValidation(const Scenario& scenario);

}  // namespace schedcheck
