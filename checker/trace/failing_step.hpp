// Where a wake-up was lost: the hint that let the decisive change pass or, if no hint was asked,
// that change itself.
#pragma once

#include "checker/trace/violation_id.hpp"

namespace schedcheck {

struct Culprit {
  std::size_t move = 0;
  std::string text;
};

/// None for a violation of another property, which lies in the last move.
std::optional<Culprit> culpritOf(const Testbed& testbed, const Execution& execution,
                                 const Violation& violation, const Diagnosis& diagnosis);

}  // namespace schedcheck
