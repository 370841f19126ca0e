// A violation as a user gets it: a small scenario that fails, and the story of why.
#pragma once

#include <string>
#include <vector>

#include "checker/diagnosis.hpp"
#include "checker/search/limits.hpp"
#include "checker/story.hpp"
#include "model/scenario.hpp"

namespace schedcheck {

struct Finding {
  Diagnosis diagnosis;
  std::string summary;
  Scenario scenario;
  std::vector<StoryLine> story;
  /// False if the scenario is plain, and fails under every open choice.
  bool race = true;
  /// A real kube-scheduler can run the scenario, and has to fail it however its actors interleave.
  bool confirmable = false;
  /// Why it does not count against the verdict; empty if it does.
  std::string excuse;
};

/// Shrinks the execution to a scenario, and makes sure that `replay` fails it.
/// Past the deadline it shrinks no further.
Finding makeFinding(const Testbed& testbed, const Execution& execution, const Diagnosis& diagnosis,
                    const search::Limits& limits = {});

/// Whether the scenario comes to a violation of this kind under the setup.
bool reproduces(const Setup& setup, const Scenario& scenario, const Diagnosis& diagnosis);

}  // namespace schedcheck
