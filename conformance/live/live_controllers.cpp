#include "conformance/live/live_controllers.hpp"

#include "checker/changes/objects.hpp"
#include "model/data/json.hpp"
#include "reference/controllers/controllers.hpp"

namespace schedcheck::conformance {

std::optional<Change> nextControllerWrite(ApiClient& api) {
  Objects objects;
  for (const Kind kind :
       {Kind::Node, Kind::Pod, Kind::CSINode, Kind::StorageClass, Kind::PersistentVolume,
        Kind::PersistentVolumeClaim, Kind::ResourceClaim, Kind::ResourceClaimTemplate}) {
    for (const Object& object : api.list(kind)) {
      const Value manifest = object.manifest.with({"metadata", "managedFields"}, {});
      objects.push_back(parseObject(documentOf(object.name.text(), manifest), kind));
    }
  }
  const std::vector<ControllerChange> due = Controllers().writesFor(pointersTo(objects));
  return due.empty() ? std::nullopt : std::optional(due.front().change);
}

}  // namespace schedcheck::conformance
