// The admission plugin PodTopologyLabels. From 1.35 it copies the zone and the region of a node to
// the labels of each pod that is bound to the node or created on it.
#pragma once

#include <array>

#include "model/api/object.hpp"

namespace schedcheck {

inline constexpr std::array topologyLabels{"topology.kubernetes.io/zone",
                                           "topology.kubernetes.io/region"};

Object withTopologyLabelsOf(const Object& node, Object pod);

/// Whether the manifest has a selector of pods that names one of these labels.
bool selectsByTopologyLabel(const Value& manifest);

}  // namespace schedcheck
