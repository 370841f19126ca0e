// Names for the objects that derived changes create. The same new object can be proposed for
// several plugins, or in several variants of the cluster, and has to be recognized as one. So it
// first gets a provisional name that is a hash of its contents, and a readable name once derivation
// has ended.
#pragma once

#include "checker/changes/objects.hpp"
#include "model/api_server/change.hpp"

namespace schedcheck {

/// Returns the object with a provisional name and no UID. The hash ignores spec.nodeName, so a new
/// pod has the same name on whichever node it is created.
Object withProvisionalName(const Object& object);

/// Replaces each provisional name in the changes with one such as "new-pod-1" that none of the
/// objects has. The numbers follow the order of the changes.
void nameNewObjects(std::vector<Change>& changes, const Objects& objects);

}  // namespace schedcheck
