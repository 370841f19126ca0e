// Points to the step of a trace at which a wake-up was lost. That is the step in which a hint
// skipped the change that made the pod feasible or, if no hint was asked, the change itself.
#pragma once

#include "checker/trace/violation_id.hpp"

namespace schedcheck {

struct FailingStep {
  /// The position of the step in the trace.
  std::size_t index = 0;
  std::string text;
};

/// Returns nothing unless the violation is a lost wake-up or a lost preemption. Any other violation
/// lies in the last step of its trace.
std::optional<FailingStep> findFailingStep(const Testbed& testbed, const Trace& trace,
                                           const Violation& violation,
                                           const ViolationId& violationId);

}  // namespace schedcheck
