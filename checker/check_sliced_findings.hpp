// Collects the findings of all the slices of one input. The same violation usually occurs for many
// pods and in many slices. Replaying it on the whole input is expensive, so each violation id is
// replayed and shown for one pod, and the other pods are only named.
#pragma once

#include <mutex>

#include "checker/check_world.hpp"
#include "checker/slicing/spurious_check.hpp"

namespace schedcheck {

class SliceFindings {
 public:
  explicit SliceFindings(const CheckOptions& options) : options_(options) {}

  /// Records a violation in a slice for `pod`, which stands for these workloads. `pod` is empty in
  /// the search of all pods together. Returns whether the counterexample may make a better finding
  /// than the one so far. Several threads may call this at once.
  bool mayImproveFinding(const ViolationId& violationId, const IterativeDeepening::Run& run,
                         const std::string& pod, const std::set<std::string>& workloads);
  /// Records the result of replaying that counterexample on the whole input, and returns whether
  /// the violation was reproduced. Several threads may call this at once.
  bool noteReplay(const ViolationId& violationId, const std::string& pod, WholeInputResult result);
  /// Keeps the finding if it is the best so far for its id. A failure is better than a note, then
  /// one in a workload that is not a known finding, and then one without a race. No search may be
  /// running.
  void add(Finding finding, const std::string& pod);

  /// Returns the findings. For each violation that was seen in a slice and that no finding covers,
  /// it adds a limitation to the report.
  std::vector<Finding> finish(Report& report);

 private:
  /// What is known about one violation id.
  struct Record {
    /// The best finding so far, and the pod that it was found for.
    std::optional<Finding> shown;
    std::string shownFor;
    /// The pods for which the violation was seen, each with the workloads that it stands for.
    std::map<std::string, std::set<std::string>> seenFor;
    /// The best result of a replay for each pod.
    std::map<std::string, WholeInputResult> replays;
    /// A sequential counterexample has already been tried in place of one with a race.
    bool wasRetried = false;
  };

  bool isKnown(const ViolationId& violationId, const std::set<std::string>& workloads) const;

  const CheckOptions& options_;
  std::mutex mutex_;
  std::map<ViolationId, Record> records_;
};

}  // namespace schedcheck
