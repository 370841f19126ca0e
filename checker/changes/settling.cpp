#include "checker/changes/settling.hpp"

#include <map>

#include "model/api/dependents.hpp"
#include "reference/controllers/controllers.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {

Objects settled(Objects objects, const SchedulerSetup& setup) {
  const Controllers controllers{setup.hasVolumeControllers, setup.hasClaimController, false};
  for (bool hasWritten = controllers.areAny(); std::exchange(hasWritten, false);) {
    std::map<ObjectKey, Change> due;
    for (ControllerChange& one : controllers.writesFor(pointersTo(objects)))
      due.emplace(one.change.target, std::move(one.change));
    for (Object& object : due.empty() ? std::span<Object>() : objects) {
      const auto change = due.extract(object.name);
      // An object that is being deleted stays, so that its deletion can be explored.
      const auto after =
          change ? applyChange(setup.release, change.mapped(), &object).after : std::nullopt;
      hasWritten |= after && after->manifest != object.manifest;
      if (after) object = *after;
    }
    for (const auto& [name, creation] : due) {
      objects.push_back(applyChange(setup.release, creation, nullptr).after.value());
      hasWritten = true;
    }
  }
  return objects;
}

Objects withGeneratedClaims(Objects objects, const SchedulerSetup& setup) {
  const bool areNeeded = std::ranges::any_of(
      objects, [](const Object& one) { return one.isPending() && !dependentsOf(one).empty(); });
  return areNeeded ? settled(std::move(objects), setup) : objects;
}

}  // namespace schedcheck
