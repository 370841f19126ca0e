// The findings of all the parts of one input. Each kind is replayed and shown once.
#pragma once

#include <mutex>

#include "checker/check_world.hpp"
#include "checker/slicing/spurious_check.hpp"

namespace schedcheck {

class PartFindings {
 public:
  explicit PartFindings(const CheckOptions& options) : options_(options) {}

  /// Notes a violation in the part for `pod`, which stands for these workloads. True if its run may
  /// show the kind better than the finding so far. It may be called from several threads.
  bool isNews(const ViolationId& diagnosis, const IterativeDeepening::Run& run,
              const std::string& pod, const std::set<std::string>& workloads);
  /// Notes what came of replaying that run on the whole input, and returns whether it recurred.
  bool noteReplay(const ViolationId& diagnosis, const std::string& pod, Recurrence recurrence);
  void add(Finding finding, const std::string& pod);

  /// The findings, and a limitation for each violation that was seen and is not among them.
  std::vector<Finding> finish(Findings& report);

 private:
  struct Kind {
    std::optional<Finding> shown;
    std::string shownFor;
    /// By pod, its workloads.
    std::map<std::string, std::set<std::string>> seenFor;
    std::map<std::string, Recurrence> replays;
    bool wasRetried = false;
  };

  bool isKnown(const ViolationId& diagnosis, const std::set<std::string>& workloads) const;

  const CheckOptions& options_;
  std::mutex mutex_;
  std::map<ViolationId, Kind> kinds_;
};

}  // namespace schedcheck
