// Validation of resource names, requests and limits, and the pod-level values that derive from
// them. The path of each error is relative to the value that was passed in.
#pragma once

#include <string>
#include <vector>

#include "model/api/validation.hpp"

namespace schedcheck {

using FieldErrors = std::vector<FieldError>;

/// Appends `more` to `errors`, each with `prefix` put before its path.
void appendUnder(const std::vector<std::string>& prefix, const FieldErrors& more,
                 FieldErrors& errors);

/// Validates the resources of a defaulted pod spec: those of its containers, and those of the pod
/// itself.
FieldErrors validatePodResources(const Value& spec);
/// Validates the overhead of a pod or of a RuntimeClass.
FieldErrors validateOverhead(const Value& amounts);
/// Validates a node's capacity or allocatable resources.
FieldErrors validateNodeAmounts(const Value& amounts);
/// Validates a claim's requests or a volume's capacity.
FieldErrors validateStorage(const Value& amounts);

/// Returns why a container cannot request a resource of this name, or "" if it can.
std::string whyNoContainerResource(Symbol name);
/// Returns whether the request for this resource may be less than its limit.
bool allowsOvercommit(Symbol name);

/// Sums the "requests" or the "limits" of a pod's containers, in the way that a scheduler sums
/// requests.
Value containerTotals(const Value& spec, Symbol side);

/// For a defaulted pod that has pod-level resources, fills in those that follow from its containers
/// and its limits. Before 1.37 (`isComplete` false), only a pod with limits gets requests, and only
/// huge pages get a limit.
Value withPodLevelDefaults(Value pod, bool isComplete);

/// Returns the QoS class of a pod spec: "Guaranteed", "Burstable" or "BestEffort".
std::string qosClassOf(const Value& spec);

}  // namespace schedcheck
