// A violation in a cut may be an artefact of the cut. Its run is therefore taken again, step by
// step, on everything that the user gave.
#pragma once

#include "checker/slicing/slice.hpp"

namespace schedcheck {

enum class Recurrence : std::uint8_t { Recurs, DoesNotRecur, TooManyStates, OutOfTime };

/// Whether the run comes to a violation of the same property there.
Recurrence recurrenceInWhole(const PodContext& setting, const Slice& cut, const Testbed& testbed,
                             const Trace& execution, const ViolationId& diagnosis,
                             const search::Limits& limits);

}  // namespace schedcheck
