// Applies a scenario's changes on an API server that runs its default admission plugins. Those
// plugins require objects that controllers and administrators create in a real cluster, such as
// ServiceAccounts and PriorityClasses, so these functions create them.
#pragma once

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

/// Creates the namespace's default ServiceAccount, without which admission refuses its pods.
void addServiceAccount(ApiClient& api, Symbol ns);

/// Applies the change so that it has its intended effect despite admission. A pod gets its priority
/// through a PriorityClass. Admission adds the not-ready taint to a new node, so the taint is
/// removed at once unless the change has it too.
void applyWithAdmission(ApiClient& api, Change change);

}  // namespace schedcheck::conformance
