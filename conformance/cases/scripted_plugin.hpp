// Scripted plugins. Their answers are a table, so that an adapter can play them in a few lines;
// the reference plays each as a plugin file.
#pragma once

#include "model/scenario/scenario.hpp"

namespace schedcheck::conformance {

/// The scenario's plugin files, and one for each of its scripts. Fails on a faulty script.
std::vector<Document> pluginFilesOf(const Scenario& scenario);

bool isScripted(const Scenario& scenario, const std::string& plugin);

}  // namespace schedcheck::conformance
