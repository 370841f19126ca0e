// Which parked pods an event about a node or a placed pod is offered to.
#pragma once

#include "reference/scheduling_queue.hpp"

namespace schedcheck {

/// It refers to the context and to the occurrence, which must outlive it.
PreCheck preCheckFor(const Context& context, const EventInstance& occurrence);

}  // namespace schedcheck
