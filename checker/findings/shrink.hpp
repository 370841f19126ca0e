// Shrinks a failing scenario, in the manner of delta debugging: it keeps removing parts for as long
// as the scenario still fails.
#pragma once

#include <functional>

#include "model/scenario/scenario.hpp"

namespace schedcheck {

/// What shrinking has to leave as it is.
enum class Kept : std::uint8_t {
  Nothing,
  /// The fields that a plugin may read, of the objects that stay.
  Fields,
  /// The scheduler, the initial objects and all fields. An invariant is about just those, and would
  /// be false for another reason if a quota or a member of a gang were dropped.
  Setup,
};

/// Tries to remove the configuration, plugins, the race or its beginning, objects, steps and
/// fields. A candidate is adopted if `keeps` returns true for it. `keeps` has to cope with invalid
/// candidates.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& keeps,
                Kept kept = Kept::Nothing);

}  // namespace schedcheck
