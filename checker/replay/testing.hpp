// Reads corpus/observed/ for tests. That folder records what real kube-scheduler binaries did with
// the scenarios of the corpus, in one file for each binary. docs/observed.md describes the format.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "checker/testing.hpp"

namespace schedcheck {

/// One run of a binary over scenarios from one folder.
struct ObservedRun {
  /// The binary's version, such as "1.34.3".
  std::string binary;
  std::string featureGates;
  /// The folder of the scenario files.
  std::string scenarios;
  /// Maps a scenario's name to "pass", "lost", "fail" or "unsupported".
  std::map<std::string, std::string> outcomes;

  /// The reference's model of this binary with these gates.
  Release release() const { return Release::named(binary).withGates(featureGates); }
  std::string pathOf(const std::string& scenario) const {
    return scenarios + "/" + scenario + ".json";
  }
};

/// The runs of the whole cluster level, or else all the other runs. They are in the order of the
/// files' names, and then in their order within a file.
inline std::vector<ObservedRun> observedRuns(bool ofWholeCorpus) {
  std::vector<ObservedRun> runs;
  for (const auto& path : filesIn("corpus/observed")) {
    const Document file = readDocuments(path).at(0);
    for (const Document& entry : file.required("runs").list()) {
      if (ofWholeCorpus != (entry.required("driver").oneOf({"conform", "independent"}) == 0 &&
                            entry.textOr("scenarios") == "corpus/scenarios/cluster"))
        continue;
      ObservedRun run{file.required("binary").text(),
                      entry.textOr("featureGates"),
                      entry.required("scenarios").text(),
                      {}};
      for (const Document& outcome : entry.required("outcomes").map())
        run.outcomes.emplace(outcome.key, outcome.text());
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace schedcheck
