// Turns a run in which each object has FIFOs of its own into one of the real scheduler, whose
// informers and listeners take notifications in the order in which they came. Steps that do not
// conflict may change places, and that is usually enough to put every FIFO right.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "checker/reduction/footprint.hpp"
#include "checker/trace/trace.hpp"

namespace schedcheck {

/// Returns the footprint of each step of a trace.
using FootprintsOf = std::function<std::vector<Footprint>(const Trace&)>;

/// Returns a real run with the same steps, or nothing if it finds no such order. The caller has to
/// check that the run still shows what the given one did.
std::optional<Trace> inFifoOrder(const Scheduler& scheduler, const Trace& relaxed,
                                 const FootprintsOf& footprintsOf);

}  // namespace schedcheck
