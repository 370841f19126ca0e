// pkg/controller/resourceclaim: makes a ResourceClaim from each template that a pod names, and
// frees the devices of a claim whose pods are gone.
#include <algorithm>

#include "model/api/dependents.hpp"
#include "reference/controllers/controllers.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr const char* claimController = "ResourceClaim controller";
constexpr const char* deleteProtection = "resource.kubernetes.io/delete-protection";

/// Creates the claim, and then names it in the pod's status. A claim that the status names and
/// that is gone is replaced.
void generateClaim(StoredCluster& view, const Object& pod, const Value& entry) {
  const Value& statuses = pod.status()["resourceClaimStatuses"];
  const auto isOfEntry = [&](const Value& one) { return one["name"] == entry["name"]; };
  const auto status = std::ranges::find_if(statuses.items(), isOfEntry);
  if (status != statuses.items().end() &&
      (!status->has("resourceClaimName") ||
       !view.isGone({Kind::ResourceClaim, pod.name.ns, (*status)["resourceClaimName"].symbol()},
                    {})))
    return;
  const ObjectKey name = generatedClaimOf(pod, entry);
  const Object blank = ownedBy(pod, blankObject(name));
  const Object* claim = view.find(name);
  const Object* source = view.find(
      {Kind::ResourceClaimTemplate, pod.name.ns, entry["resourceClaimTemplateName"].symbol()});
  if (claim == nullptr && source != nullptr)
    view.write(claimController, Change::create(blank.with({"spec"}, source->spec()["spec"])));
  const Path owners{"metadata", "ownerReferences"};
  if (claim == nullptr || claim->manifest.at(owners) != blank.manifest.at(owners)) return;
  const Value named = Value::map({{"name", entry["name"]}, {"resourceClaimName", name.name}});
  view.write(claimController,
             Change::patch(pod.name, Value().with({"status", "resourceClaimStatuses"},
                                                  replacedOrAppended(statuses, named, isOfEntry))));
}

/// It is this that frees a device, and not the deletion of its pod. An allocation that no pod has
/// reserved stays, unless the claim is being deleted.
void releaseClaim(StoredCluster& view, const Object& claim) {
  const Value& reserved = claim.status()["reservedFor"];
  const std::vector<Value> left = filterToVector(reserved.items(), [&](const Value& user) {
    const ObjectKey name{Kind::Pod, claim.name.ns, user["name"].symbol()};
    const Object* pod = view.find(name);
    const bool hasEnded = view.isGone(name, user["uid"]) || (pod != nullptr && pod->finished);
    return user["resource"].text() != "pods" || !hasEnded;
  });
  const bool isProtected = hasFinalizer(claim, deleteProtection);
  Value::Entries status{{"reservedFor", Value::listOrNull(left)}};
  if (left.empty() && isProtected)
    status.insert(status.end(), {{"allocation", {}}, {"devices", {}}});
  if (left.size() < reserved.size() || (left.empty() && isProtected && isBeingDeleted(claim)))
    view.write(claimController,
               Change::patch(claim.name, Value::map({{"status", Value::map(status)}})));
  // Upstream also takes the finalizer off a claim that stays. No plugin can tell the difference.
  if (isProtected && isBeingDeleted(claim) && !claim.status().has("allocation"))
    view.removeFinalizer(claimController, claim, deleteProtection);
}

}  // namespace

void runClaimController(StoredCluster& view) {
  for (const Object* pod : view.all(Kind::Pod)) {
    if (!pod->isPending() || pod->terminating) continue;
    for (const Value& entry : pod->spec()["resourceClaims"].items()) {
      if (entry.has("resourceClaimTemplateName")) generateClaim(view, *pod, entry);
    }
  }
  for (const Object* claim : view.all(Kind::ResourceClaim)) releaseClaim(view, *claim);
}

}  // namespace schedcheck
