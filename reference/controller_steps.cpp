// Turns the writes that the cluster's controllers want into steps of the reference.
#include "reference/releases/api_server.hpp"
#include "reference/scheduler.hpp"

namespace schedcheck {
namespace {

Write writeOf(const Change& change, const Release& release, const RevisionStore& revisions,
              ObjectSetId api) {
  const RevisionId before = revisions.lookUp(api, change.target);
  std::optional<Object> after = applyChange(release, change, revisions.find(before)).after;
  if (!after) return {before, RevisionId::None};
  if (before != RevisionId::None) return {before, revisions.revise(before, *after)};
  // A claim that is made anew for a recreated pod needs another UID.
  const RevisionId blank = revisions.firstRevision(change.target);
  if (const Value owners = after->manifest["metadata"]["ownerReferences"]; owners.size() > 0) {
    after = after->with({"metadata", "uid"},
                        "#" + std::to_string(toIndex(revisions.objectIdOf(blank))) +
                            owners.items()[0]["uid"].text());
  }
  return {before, revisions.revise(blank, *after)};
}

}  // namespace

Controllers Scheduler::controllers() const {
  const RevisionStore& store = revisions();
  return {setup().hasVolumeControllers && (store.hasObjectsOf(Kind::PersistentVolumeClaim) ||
                                           store.hasObjectsOf(Kind::PersistentVolume)),
          setup().hasClaimController && store.hasObjectsOf(Kind::ResourceClaim)};
}

const std::vector<ControllerStep>& Scheduler::controllerSteps(ObjectSetId api) const {
  static const std::vector<ControllerStep> none;
  if (!controllers().areAny()) return none;
  return controllerSteps_.get(toIndex(api), [&] {
    const auto intern = [&](const Change& change) {
      return writeOf(change, setup().release, revisions(), api);
    };
    std::vector<ControllerStep> all;
    for (const auto& [controller, change, failure] :
         controllers().writesFor(revisions().objects(api)))
      all.push_back({controller, intern(change), failure ? intern(*failure) : Write()});
    return all;
  });
}

}  // namespace schedcheck
