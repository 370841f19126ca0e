// Relates the input's resources to pods. It detects resources that create pods or affect their
// scheduling in ways that the model does not cover, and it finds the existing pods of each
// workload.
#pragma once

#include "model/scenario/world.hpp"

namespace schedcheck {

/// Adds to `world.unknown` any sign that the manifest affects pods beyond what `workloads`
/// describes, and records an autoscaler's minimum. `workloads` are those that the manifest was
/// parsed to, if any.
void notePodSources(const Document& manifest, const std::string& kind,
                    std::span<const Workload> workloads, World& world);

/// Finds the pods of each workload, and applies what the rest of the input says about the workload.
/// It must be called after all objects are read, and before the templates are admitted.
void linkWorkloads(World& world);

}  // namespace schedcheck
