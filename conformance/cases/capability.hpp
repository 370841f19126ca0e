// What a target may declare and a case may need: the rows of corpus/capabilities.json.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "model/scenario/scenario.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::conformance {

using Capabilities = std::set<std::string>;

/// How far into a scheduler a harness sees. Each sees all that those before it do.
enum class Visibility : std::uint8_t { Api, Barrier, Inside, Reference };

const Document& capabilityRows();
/// Fails on a name that is no capability, or one that takes more sight.
std::string parseCapability(const Document& name, Visibility sight = Visibility::Reference);

Capabilities capabilitiesOf(const Release& release, Visibility sight);

/// Those that the scenario names, and those without which its steps cannot be taken.
Capabilities needsOf(const Scenario& scenario);
/// Those that its objects and scripts call for. A case has to name them, but a user's scenario
/// runs without: what a release makes of a field that it lacks is a fair question.
Capabilities featuresOf(const Scenario& scenario);

}  // namespace schedcheck::conformance
