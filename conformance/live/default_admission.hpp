// Makes a scenario's changes on an API server that has its default admission plugins. Those wait
// for objects that controllers and administrators create in a cluster, so this creates them.
#pragma once

#include "conformance/live/api_client.hpp"

namespace schedcheck::conformance {

/// Gives the namespace its default ServiceAccount, without which it can have no pod.
void addServiceAccount(ApiClient& api, Symbol space);

/// A pod gets its priority through a PriorityClass. A node is created with the not-ready taint,
/// which is removed at once unless the change has it too.
void applyWithAdmission(ApiClient& api, Change change);

}  // namespace schedcheck::conformance
