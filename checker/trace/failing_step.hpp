// Where a wake-up was lost: the hint that let the decisive change pass or, if no hint was asked,
// that change itself.
#pragma once

#include "checker/trace/violation_id.hpp"

namespace schedcheck {

struct FailingStep {
  std::size_t move = 0;
  std::string text;
};

/// None for a violation of another property, which lies in the last move.
std::optional<FailingStep> culpritOf(const Testbed& testbed, const Trace& execution,
                                     const Violation& violation, const ViolationId& diagnosis);

}  // namespace schedcheck
