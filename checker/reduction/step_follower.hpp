// Takes the steps of one run again in another, whose lists have their items in other positions.
#pragma once

#include "checker/trace/trace.hpp"

namespace schedcheck {

class StepFollower {
 public:
  StepFollower(const Scheduler& scheduler, const State& start)
      : scheduler_(scheduler), framework_(scheduler.framework()), run_{{}, start} {}

  /// Returns false if the step is not enabled. If its notification is not at the head of its FIFO,
  /// those that are ahead of it are handled first.
  bool take(const TraceStep& traceStep);
  Trace& run() { return run_; }

 private:
  std::optional<std::uint16_t> bringToHead(const Notification& notification, StepKind kind);

  const Scheduler& scheduler_;
  const Framework& framework_;
  Trace run_;
};

}  // namespace schedcheck
