// Describes a trace in words, for reports.
#pragma once

#include <string>
#include <vector>

#include "checker/trace/trace.hpp"

namespace schedcheck {

struct TraceLine {
  /// The step or the change, such as "attempt Pod/shop/cache-0" or "delete Pod/shop/db-0".
  std::string step;
  /// Its consequences, such as the answers of hints and the moves between sub-queues.
  std::vector<std::string> effects;
  /// Whether the line is part of the loop at the end of a liveness counterexample.
  bool repeats = false;
};

/// Describes a whole trace. While the run is sequential, only changes and attempts get lines of
/// their own, and the effects of the other steps are added to the line before.
std::vector<TraceLine> describeTrace(const Testbed& testbed, const Trace& trace);

/// For each step, the number of the line that has it or its effects, counting from 1.
std::vector<std::size_t> lineNumbersOf(const Trace& trace);

/// Describes the step at this position.
TraceLine describeTrace(const Testbed& testbed, const Trace& trace, std::size_t index);

/// The name of each rejector with its answer: "Queue", "QueueSkip" or "not registered".
std::vector<std::pair<std::string, std::string>> hintAnswersOf(const Profile& profile,
                                                               const HintCall& call);

/// Where the pod is queued: "activeQ", "unschedulablePods", "gated" and so on.
std::string queueNameOf(const QueuedPodInfo& entry);

/// The violation as a sentence.
std::string summarize(const RevisionStore& revisions, const Violation& violation);

}  // namespace schedcheck
