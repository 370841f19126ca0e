// Lookups in workloads.yaml, the table of the kinds that create pods or affect their scheduling.
#pragma once

#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

/// Returns the kind's entry under `workloads`, or null.
const Value& workloadKind(const std::string& group, const std::string& kind);
/// Returns the kind's entry under `others`, or null.
const Value& otherKind(const std::string& group, const std::string& kind);
/// Returns the keys which suggest that a resource of an unknown kind creates or affects pods.
const Value& podFields();

/// Returns whether Kubernetes itself defines the kinds of the API group.
bool isKubernetesGroup(const std::string& group);
/// Returns whether the manifest is of a built-in workload kind, such as Deployment or Job. The kind
/// is compared without regard to case, so that a misspelling can be reported.
bool isBuiltInWorkload(const Document& manifest, const std::string& kind);

bool isPodTemplate(const Document& document);

/// Returns whether a name or label pattern of workloads.yaml differs among the pods of one
/// template.
bool differsByPod(const std::string& pattern);
/// Returns the keys of all labels whose pattern differs among the pods of one template.
const std::vector<Symbol>& labelsThatDifferByPod();

/// Returns a name such as "Deployment/shop/web". The namespace "default" is left out.
std::string workloadText(const std::string& kind, Symbol ns, const std::string& name);
/// Like `controllerOf`, but takes the metadata of any object.
std::string controllerIn(const Value& metadata, Symbol ns, bool throughReplicaSet);

}  // namespace schedcheck
