// A slice is an abstraction of the input, so a counterexample in it may be spurious. As in
// counterexample-guided abstraction refinement, the trace is therefore replayed, step by step, on
// the whole input.
#pragma once

#include "checker/slicing/slice.hpp"
#include "checker/trace/violation_id.hpp"

namespace schedcheck {

/// The result of such a replay. The order matters: of several results, the least is reported.
enum class WholeInputResult : std::uint8_t { Reproduced, Spurious, TooManyStates, OutOfTime };

/// Replays a trace of the slice on the context's objects, and tells whether it violates the same
/// property there. The testbed is the one that produced the trace.
WholeInputResult replayOnWholeInput(const PodContext& context, const Slice& slice,
                                    const Testbed& testbed, const Trace& trace,
                                    const ViolationId& violationId, const search::Limits& limits);

}  // namespace schedcheck
