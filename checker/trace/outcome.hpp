// The possible results of running a scenario or a case.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace schedcheck {

enum class Outcome : std::uint8_t { Pass, Fail, Unsupported, Inconclusive };

/// The result of a scenario, or of one finding, on one of several releases.
struct ReleaseOutcome {
  std::string release;
  Outcome outcome{};
  /// After a failure, the defects of the release that are responsible.
  std::vector<std::string> defects = {};
};

}  // namespace schedcheck
