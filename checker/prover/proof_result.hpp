// The result of `prove` for one plugin. This header does not depend on Z3, so that reports can
// include it.
#pragma once

#include <set>

#include "checker/trace/limitation.hpp"
#include "model/scenario/scenario.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

/// What the solver is asked about a plugin. The repair of hints needs more than a proof.
enum class Question : std::uint8_t {
  Proof,

  /// The gaps, in small clusters or in all that a proof covers.
  SomeGaps,
  AllGaps,
  /// One change for which a hint requeues a pod that is still rejected everywhere.
  NeedlessWakeup,
};

/// How a repair narrows a proof. Changes are named as in a report, such as "Node updated".
struct ProofScope {
  /// These are proved only where the release sends an event for them.
  std::set<std::string> withoutEvent;
  /// The solver gives up on these after a few seconds, since a simpler hint can be tried.
  std::set<std::string> tentative;
  /// If there are any, only changes to these kinds are proved.
  std::set<Kind> kinds;
};

/// A kind of change that resolves a rejection and does not requeue the pod.
struct WakeupGap {
  /// Such as "Node updated", and the fields that change.
  std::string change;
  std::set<std::string> fields;
  /// An event that the change sends to the pod's plugins, if there is one.
  std::optional<ClusterEvent> event;
};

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
  /// The answers to the other questions.
  std::vector<WakeupGap> gaps = {};
  std::optional<Scenario> needless = {};
};

}  // namespace schedcheck
