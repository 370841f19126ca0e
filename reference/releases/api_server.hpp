// Where the API server of a release differs from that of model/api_server/, which is the newest.
// The differences are the `apiServer` and `newPodFields` sections of the files in data/.
#pragma once

#include "model/api/pod_requests.hpp"
#include "model/api_server/change.hpp"
#include "model/api_server/revision_store.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// Returns the object as this release would have stored it, without the fields that it lacks.
Object storedBy(const Release& release, const Object& given);

/// A refusal starts with these words if a newer release would accept the change.
constexpr const char* releaseCannot = "this release cannot ";

/// Applies a change as this release's API server would. `current` is null for a new object.
ChangeResult applyChange(const Release& release, const Change& change, const Object* current);

/// Returns the objects after the change, or nothing if the API server refuses it.
std::optional<std::vector<Object>> changed(std::vector<Object> objects, const Change& change,
                                           const Release& release);

/// Returns the pod fields that the release does not have yet. A path has no step for a list, and
/// stands for the field in every item.
std::vector<Path> droppedPodFields(const Release& release);
/// Whether a running pod's requests can be changed in place.
bool allowsResize(const Release& release);
/// Whether the volume limit of a driver in a CSINode can be changed.
bool allowsNewVolumeLimit(const Release& release);

/// Whether a pod's spec.resources can change.
bool allowsPodLevelResize(const Release& release);

/// Whether a pod with spec.resources gets every request that is missing there, after admission.
bool completesPodLevel(const Release& release);

/// How the release adds up the requests of a pod in a resize.
inline RequestSum requestSumOf(const Release& release) {
  return release.oldBug(B73_ResizeIsSummedByContainer) ? RequestSum::OfLargest
                                                       : RequestSum::Largest;
}

/// Returns the object with the labels that admission copies from its node among the API objects, if
/// it is an assigned pod.
RevisionId withTopologyLabels(const RevisionStore& revisions, RevisionId object, ObjectSetId api);

}  // namespace schedcheck
