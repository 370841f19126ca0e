// How a scenario or a case can end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace schedcheck {

enum class Outcome : std::uint8_t { Pass, Fail, Unsupported, Inconclusive };

/// How one of several releases fares with a scenario, or with a kind of finding.
struct ReleaseOutcome {
  std::string release;
  Outcome outcome{};
  std::vector<std::string> defects = {};
};

}  // namespace schedcheck
