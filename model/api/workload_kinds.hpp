// Looks things up in workloads.yaml.
#pragma once

#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck {

/// The entry under `workloads` for a kind; null if there is none.
const Value& workloadKind(const std::string& group, const std::string& kind);
/// The same under `others`.
const Value& otherKind(const std::string& group, const std::string& kind);
/// The keys by which a resource of an unknown kind shows that it has to do with pods.
const Value& podFields();

/// Whether Kubernetes itself defines the kinds of the group.
bool isKubernetesGroup(const std::string& group);
/// Whether the manifest is of a Deployment, a Job or the like. Another kind may yet turn out to be
/// one that a plugin declares.
bool isBuiltInWorkload(const Document& manifest, const std::string& kind);

bool isPodTemplate(const Document& document);

/// Whether a name or a label of workloads.yaml differs among the pods of one template.
bool differsByPod(const std::string& pattern);
/// The keys of all such labels.
const std::vector<Symbol>& labelsThatDifferByPod();

/// "Deployment/shop/web"
std::string workloadText(const std::string& kind, Symbol space, const std::string& name);
/// As `controllerOf`, for the metadata of any object.
std::string controllerIn(const Value& metadata, Symbol space, bool throughReplicaSet);

}  // namespace schedcheck
