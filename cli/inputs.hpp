// Turns the arguments into a command's inputs: the releases to model, the documents in the input
// files, and the plugins of an adapter.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "conformance/remote/plugins.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// The versions that the nodes of a World or a Scenario report.
std::set<std::string> kubeletVersionsIn(const Document& document);

/// Unless a flag has chosen, selects each release that one of the scenarios names or whose version
/// its nodes report.
void selectReleasesOfScenarios(const std::vector<Document>& scenarios, Arguments& arguments);

/// The baseline of the defect that --baseline-of or the first --defect names: a scheduler that has
/// everything that the defect needs in order to show, but not the defect itself. There is none if
/// no defect is named, or if --release is given.
std::optional<Release> baselineFrom(const Arguments& arguments);
/// The releases to model, with the given feature gates and defects applied. A gate is set in the
/// releases that have it, with a warning for the others. It is an error if none has it.
std::vector<Release> releasesFrom(const Arguments& arguments, const Console& console);
/// Selects the release that is nearest to the newest of these versions, unless a flag selects one
/// or none is a version of Kubernetes. `source` starts the reason, as in "the newest node reports".
void selectReleaseOf(const std::set<std::string>& versions, const std::string& source,
                     Arguments& arguments);
/// Says why the run has its release, or returns "" if a flag names it.
std::string releaseReasonOf(const Arguments& arguments);
/// Calls releasesFrom() for a command that takes only one release, and fails if there are more.
Release oneRelease(const std::string& command, const Arguments& arguments, const Console& console);

/// Reads the documents of files and folders, as readPaths() does, and warns of the files in a
/// folder that were skipped because they hold no manifest.
std::vector<Document> readAll(const std::vector<std::string>& paths, const Console& console,
                              const StreamingConsumer& consumer = {},
                              const std::set<std::string>& ignored = {"KnownFailures"});
/// Reads the files of --plugin, and registers the custom kinds that they declare.
std::vector<Document> readPlugins(const Arguments& arguments);

/// Starts the command of --adapter, if there is one, and returns its plugins. If the arguments name
/// no release or no input files, they get the adapter's release and its sample files.
std::optional<conformance::RemotePlugins> connect(Arguments& arguments);

}  // namespace schedcheck
