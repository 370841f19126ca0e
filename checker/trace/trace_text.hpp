// An execution in words.
#pragma once

#include <string>
#include <vector>

#include "checker/trace/trace.hpp"

namespace schedcheck {

struct TraceLine {
  /// Who did what: "delete Pod/shop/db-0", "attempt Pod/shop/cache-0".
  std::string step;
  /// What came of it.
  std::vector<std::string> effects;
  /// It is part of the loop that ends the story.
  bool repeats = false;
};

/// Where nothing races, the steps between changes and attempts are told only by their effects.
std::vector<TraceLine> tell(const Testbed& testbed, const Trace& execution);

/// One move alone.
TraceLine tell(const Testbed& testbed, const Trace& execution, std::size_t move);

/// For each rejector, by name: "Queue", "QueueSkip" or "not registered".
std::vector<std::pair<std::string, std::string>> answersOf(const Profile& profile,
                                                           const HintCall& call);

/// "activeQ", "unschedulable pool", "gated" and so on.
std::string placeOf(const QueuedPodInfo& entry);

/// The violation as a sentence.
std::string summarize(const RevisionStore& revisions, const Violation& violation);

}  // namespace schedcheck
