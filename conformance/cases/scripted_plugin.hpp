// A script is a test plugin whose answers are a table of rules, so that an adapter can implement it
// in a few lines. This file translates each script into a plugin file, which the reference runs.
#pragma once

#include "model/scenario/scenario.hpp"

namespace schedcheck::conformance {

/// Returns the scenario's plugin files, and one more for each script. Fails on an invalid script.
std::vector<Document> pluginFilesOf(const Scenario& scenario);

/// Returns true if the scenario has a script with this name.
bool isScripted(const Scenario& scenario, const std::string& plugin);

}  // namespace schedcheck::conformance
