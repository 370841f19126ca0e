// What has been shown of one plugin.
#pragma once

#include "checker/trace/limitation.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

struct Proof {
  enum class Outcome : std::uint8_t { Proved, Refuted, Unknown };
  enum class Arguments : std::uint8_t { None, Any, Fixed };

  /// The plugin and, among several profiles, its profile.
  std::string name;
  Outcome outcome{};
  Arguments arguments{};
  /// The obligations that are met: kinds of change, and the promises of PreFilter and Filter.
  std::vector<std::string> met;
  /// Those that are met only because their premise cannot arise within the bounds.
  std::vector<std::string> vacuous;
  /// Why it is not proved, apart from findings.
  Limitations limitations;
  /// The registrations that can never help.
  std::vector<Registration> idle;
};

}  // namespace schedcheck
