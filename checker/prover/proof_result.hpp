// The result of `prove` for one plugin. This header does not depend on Z3, so that reports can
// include it.
#pragma once

#include "checker/trace/limitation.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

struct ProofResult {
  enum class Outcome : std::uint8_t { Proved, Refuted, Unknown };
  /// Whether the plugin has no arguments, was proved for all arguments, or was proved for those of
  /// a configuration.
  enum class Arguments : std::uint8_t { None, Any, Fixed };

  /// The name of the plugin, followed by its profile if there are several profiles.
  std::string name;
  Outcome outcome{};
  Arguments arguments{};
  /// The names of the obligations that are met: kinds of change, and the contracts of PreFilter and
  /// Filter.
  std::vector<std::string> met;
  /// The obligations that are met only because their premise is unsatisfiable within the bounds.
  std::vector<std::string> vacuous;
  /// The reasons, other than findings, why the plugin is not proved.
  Limitations limitations;
  /// The registrations whose removal would lose no further wake-up.
  std::vector<Registration> neverHelps;
};

}  // namespace schedcheck
