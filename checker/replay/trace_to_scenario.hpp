// Turns a trace into a scenario that can be saved and replayed, in a form that a real API server
// accepts where that is possible.
#pragma once

#include "checker/trace/trace.hpp"
#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// The scenario that follows the trace, without an expectation. With `manual` it names every step
/// of the scheduler, and otherwise it has only the changes. For a lasso it has the steps before the
/// loop, followed by `holds` with the property that is `violated`.
Scenario toScenario(const Testbed& testbed, const Trace& trace, bool manual, Property violated);
/// The steps of toScenario() that follow the creation of the initial objects.
std::vector<ScenarioStep> stepsOf(const Testbed& testbed, const Trace& trace, bool manual,
                                  Property violated);

/// Adds to a pod the fields that an API server requires and no scheduler reads, and removes a UID
/// that schedcheck has generated. Other objects are returned as they are.
Object submittable(const Object& object);

/// Appends the steps that create the object in the state in which it is stored.
void addCreation(const Object& object, std::vector<ScenarioStep>& steps);

/// A scenario that creates the objects, pending pods last, and then changes `before` into `after`.
/// A null `before` makes that change a creation, and a null `after` a deletion.
Scenario scenarioOf(const std::vector<Value>& manifests, const Value& before, const Value& after);

/// Inserts the creation of each namespace that the scenario uses. Shrinking drops those steps,
/// because the reference does not need them, but a real API server does.
void createNamespaces(Scenario& scenario);

/// Whether a real control plane can run the scenario: it needs no plugin file or extender, and the
/// API server accepts each of its changes.
bool passesRealValidation(const Scenario& scenario);

}  // namespace schedcheck
