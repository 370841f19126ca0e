// Capabilities are the named features that a target declares and a case needs. A case is
// unsupported on a target that lacks one of them. corpus/capabilities.json lists them all.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "model/scenario/scenario.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::conformance {

using Capabilities = std::set<std::string>;

/// How much of a scheduler a harness can observe. Each value includes those before it.
enum class Visibility : std::uint8_t {
  /// Only the objects in the API server are visible.
  Api,
  /// A kube-scheduler binary also shows its log and metrics, and calls our extender.
  Barrier,
  /// An adapter runs in the scheduler's own process.
  Inside,
  /// The reference shows its whole state.
  Reference
};

const Document& capabilityRows();
/// Returns the capability that the document names. Fails if there is no such capability, or if
/// testing it takes more than the given visibility.
std::string parseCapability(const Document& name, Visibility visibility = Visibility::Reference);

/// Returns the capabilities of a release that can be tested with the given visibility.
Capabilities capabilitiesOf(const Release& release, Visibility visibility);

/// Returns the capabilities that the scenario lists in `needs`, and those that its steps require.
Capabilities needsOf(const Scenario& scenario);
/// Returns the capabilities that the fields of the scenario's objects and scripts use. A case of
/// the corpus has to list them in `needs`. A user's scenario runs without them, because it may be
/// testing how a release treats a field that the release does not support.
Capabilities featuresOf(const Scenario& scenario);

}  // namespace schedcheck::conformance
