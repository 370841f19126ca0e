// Picks the few lines of a program's log that tell most about a failure.
#pragma once

#include <string>
#include <vector>

namespace schedcheck::conformance {

/// Returns up to `count` lines, from the last one that reports a panic or a fatal error. The result
/// is empty if there is no such line. The end of such a log has only the stacks of other threads.
std::vector<std::string> crashIn(const std::string& log, std::size_t count);

/// Returns the lines of `crashIn`, or else the last lines.
std::vector<std::string> excerptOf(const std::string& log, std::size_t count);

}  // namespace schedcheck::conformance
