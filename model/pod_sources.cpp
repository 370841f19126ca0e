#include "model/pod_sources.hpp"

namespace schedcheck {

void notePodSources(const Document& /*manifest*/, const std::string& /*kind*/,
                    std::span<const Workload> /*workloads*/, World& /*world*/) {}

void linkWorkloads(World& /*world*/) {}

}  // namespace schedcheck
