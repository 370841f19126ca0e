// Points the author of a Go plugin to the code that a finding is about.
#pragma once

#include "checker/trace/trace.hpp"

namespace schedcheck {

/// Returns one line for each method or hint that has a part in the violation, with its file and
/// line. The result is empty if no such place is known.
std::string describeSourcePlaces(const Testbed& testbed, const Trace& trace,
                                 const Violation& violation);

}  // namespace schedcheck
