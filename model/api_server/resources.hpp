// What an API server wants of resource names, requests and limits. The paths of the flaws start at
// the value that is given.
#pragma once

#include <string>
#include <vector>

#include "model/api/validation.hpp"

namespace schedcheck {

using Flaws = std::vector<FieldError>;

/// Of a pod's spec with its defaults: the resources of its containers, and those of the pod itself.
Flaws flawsOfPodResources(const Value& spec);
/// Of a pod's overhead, or of that of a RuntimeClass.
Flaws flawsOfOverhead(const Value& amounts);
Flaws flawsOfNodeAmounts(const Value& amounts);
/// Of a claim's requests, or of a volume's capacity.
Flaws flawsOfStorage(const Value& amounts);

/// Empty if a container may ask for a resource of this name.
std::string whyNoContainerResource(Symbol name);
/// Whether a request may be less than its limit.
bool allowsOvercommit(Symbol name);
bool isHugePages(Symbol name);

/// The `requests` or the `limits` of a pod's containers together, as a scheduler sums requests.
Value containerTotals(const Value& spec, Symbol side);

/// Where a pod with its defaults has resources of its own, those that follow from its containers.
/// They alter no sum, so a Scenario does without them.
Value withPodLevelDefaults(Value pod);

/// "Guaranteed", "Burstable" or "BestEffort".
std::string qosClassOf(const Value& spec);

}  // namespace schedcheck
