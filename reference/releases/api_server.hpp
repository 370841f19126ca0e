// The API server of a release, where it differs from that of the model.
#pragma once

#include "model/api_server/change.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// A stored object as this release would have stored it: without the fields that it lacks.
Object storedBy(const Release& release, const Object& object);

/// How the refusal of a change starts that another release accepts.
constexpr const char* releaseCannot = "this release cannot ";

/// applyChange, by this release's API server.
ChangeResult applyChange(const Release& release, const Change& change, const Object* current);

/// The objects after the change. None if an API server refuses it.
std::optional<std::vector<Object>> changed(std::vector<Object> objects, const Change& change,
                                           const Release& release);

/// The fields of a pod that it does not have yet. They lead through lists as if those were not
/// there.
std::vector<Path> droppedPodFields(const Release& release);
bool allowsResize(const Release& release);
bool allowsNewVolumeLimit(const Release& release);

}  // namespace schedcheck
