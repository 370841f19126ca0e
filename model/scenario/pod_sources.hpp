// What else in an input creates or steers pods, and which of the input's pods each workload has.
#pragma once

#include "model/scenario/world.hpp"

namespace schedcheck {

/// Notes in the world what a manifest does to pods beyond what `workloads` says of it. Those are
/// the workloads that it was read as, if any.
void notePodSources(const Document& manifest, const std::string& kind,
                    std::span<const Workload> workloads, World& world);

/// Once all objects are read, and before the templates are admitted: finds the pods of each
/// workload, and applies what the rest of the input says of it.
void linkWorkloads(World& world);

}  // namespace schedcheck
