// plugin-behaves: what remote plugins have done wrong, as findings.
#pragma once

#include "checker/verdict.hpp"
#include "reference/remote.hpp"

namespace schedcheck {

/// The objects after the change. None if an API server refuses it.
std::optional<std::vector<Object>> changed(std::vector<Object> objects, const Change& change,
                                           const Release& release);

/// Lets each plugin live through the change, with each pod that is pending before and after it.
void rehearse(const Setup& setup, const std::vector<Object>& objects, const Change& change);
/// The same for each change of a scenario, as if no pod were ever placed.
void rehearse(const Setup& setup, const Scenario& scenario);

/// Creates the objects, the pending pods last, and then turns `before` into `after`.
Scenario scenarioOf(const std::vector<Value>& manifests, const Value& before, const Value& after);

void addConduct(const Setup& setup, std::vector<Finding>& findings, Findings& report);

}  // namespace schedcheck
