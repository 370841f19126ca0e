// Derives a QueueingHint from a plugin's rules, by differentiating them. The hint is true if the
// rules can have rejected the pod on some node before the change and accept it there afterwards,
// whatever the rest of the cluster is like. Nothing here has to be right for `--fix` to be safe,
// since the prover checks the result.
#pragma once

#include "checker/repair/rule_view.hpp"

namespace schedcheck::repair {

/// What a hint tests, from the most precise to the least.
enum class Precision : std::uint8_t {
  /// The rules rejected the pod under `old` and may not under `new`.
  Rule,
  /// A field that the rules read has changed.
  Fields,
  /// Every such event requeues the pod.
  Always,
};

/// Returns a hint that is at most as precise as `most`. One that is derived from the rules can
/// still be coarse in parts.
Phrase deriveHint(const CompiledPlugin& plugin, Kind kind, ChangeVerb verb, Precision most);

}  // namespace schedcheck::repair
