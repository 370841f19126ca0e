// The clause of room-accounted for devices: the scheduler gives no device to two claims.
#include <algorithm>

#include "properties/monitor.hpp"

namespace schedcheck {
namespace {

std::span<const Value> devicesOf(const Object& claim) {
  return claim.status()["allocation"]["devices"]["results"].items();
}

bool shareDevice(const Object& claim, const Object& other) {
  return std::ranges::any_of(devicesOf(claim), [&](const Value& mine) {
    return std::ranges::any_of(devicesOf(other), [&](const Value& theirs) {
      return !theirs["adminAccess"].truth() && mine["driver"] == theirs["driver"] &&
             mine["pool"] == theirs["pool"] && mine["device"] == theirs["device"];
    });
  });
}

}  // namespace

/// A client other than the scheduler can allocate a claim while the scheduler allocates another, so
/// only claims count that started without an allocation and have the scheduler's finalizer.
void Monitor::checkAllocations(const Transition& transition, Observations& seen) const {
  for (const auto& [before, after] : transition.stepLog.writes) {
    const Revision& claim = revisions_[after];
    if (devicesOf(claim).empty() || !devicesOf(revisions_[before]).empty()) continue;
    for (const RevisionId id : revisions_.contents(transition.after.api)) {
      const Revision& other = revisions_[id];
      if (id == after || !shareDevice(claim, other) || !hasFinalizers(other) ||
          !devicesOf(revisions_[revisions_.firstRevision(other.objectId)]).empty())
        continue;
      seen.violate({Property::RoomAccounted, "device-allocated-twice",
                    "{pod} is given a device that another claim already has.",
                    transition.before.cycles[transition.step.actor].pod});
    }
  }
}

}  // namespace schedcheck
