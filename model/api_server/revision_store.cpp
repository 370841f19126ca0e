#include "model/api_server/revision_store.hpp"

#include <algorithm>
#include <cassert>

#include "model/api/dependents.hpp"
#include "model/api_server/change.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// A larger set gets an index by node. A search has too many small sets to index those.
constexpr std::size_t mostUnindexed = 256;

Object withStatus(const Object& pod, const Value& status) {
  return pod.with({"status"}, status.size() == 0 ? Value() : status);
}

Object withoutScheduledCondition(const Object& pod) {
  const Value others =
      Value::listOrNull(filterToVector(pod.status()["conditions"].items(), [](const Value& entry) {
        return entry["type"].text() != "PodScheduled";
      }));
  return withStatus(pod, pod.status().with({"conditions"}, others));
}

/// Assigns the pod to a node. Its nomination and its PodScheduled condition are dropped, so that
/// states which differ only in the pod's history compare equal.
Object assignedTo(const Object& pod, Symbol node) {
  return withoutScheduledCondition(withStatus(pod, pod.status().with({"nominatedNodeName"}, {})))
      .with({"spec", "nodeName"}, node);
}

std::optional<Object> edited(const Object& pod, Edit what, Symbol detail) {
  switch (what) {
    case Edit::Assign: return assignedTo(pod, detail);
    case Edit::Nominate:
      return pod.with({"status", "nominatedNodeName"}, Value::textOrNull(detail));
    case Edit::Fail: return withCondition(pod, "PodScheduled", "False", detail);
    case Edit::ClearScheduledCondition: return withoutScheduledCondition(pod);
    case Edit::Preempt:
      return terminated(withCondition(pod, "DisruptionTarget", "True", "PreemptionByScheduler"));
    case Edit::Stub: break;
  }
  return blankObject(pod.name).with({"metadata", "uid"}, pod.manifest["metadata"]["uid"]);
}

}  // namespace

std::uint64_t RevisionStore::Hash::operator()(const std::vector<RevisionId>& set) const {
  std::uint64_t hash = 1;
  for (const RevisionId id : set) hash = mixHash(hash, toIndex(id));
  return hash;
}

RevisionStore::RevisionStore() {
  revisions_.intern({});
  sets_.intern({});
}

RevisionId RevisionStore::introduce(const Object& object) {
  assert(first_.size() >> cacheKindShift == 0);
  const auto fresh = static_cast<ObjectId>(first_.size());
  Revision revision{object, fresh};
  const auto known = idsByKey_.find(object.name);
  const bool isKnown = !object.is(Kind::Pod) && known != idsByKey_.end();
  if (isKnown) revision.objectId = known->second;
  // Other objects refer to a pod or a claim by its UID, which a recreated one does not share.
  const bool needsUid = object.is(Kind::Pod) || object.is(Kind::PersistentVolumeClaim) ||
                        object.is(Kind::ResourceClaim);
  if (needsUid && !object.manifest["metadata"].has("uid")) {
    revision.manifest = object.manifest.with(
        {"metadata", "uid"}, "#" + std::to_string(toIndex(revision.objectId)) +
                                 (isKnown ? "." + std::to_string(++recreations_) : ""));
  }
  const auto id = static_cast<RevisionId>(revisions_.intern(revision));
  kinds_.set(toIndex(object.name.kind));
  if (!isKnown) {
    first_.push_back(id);
    firstOfName_.push_back(known == idsByKey_.end() ? fresh : firstOfName(known->second));
    idsByKey_.emplace(object.name, fresh);
  } else if (reserved_.erase(revision.objectId) > 0) {
    first_[toIndex(revision.objectId)] = id;
    ++replaced_;
  }
  for (const ObjectKey& name : dependentsOf(object)) {
    if (!idsByKey_.contains(name)) reserved_.insert(objectIdOf(introduce(blankObject(name))));
  }
  return id;
}

RevisionId RevisionStore::firstRevision(const ObjectKey& name) const {
  const auto known = idsByKey_.find(name);
  return known == idsByKey_.end() ? RevisionId::None : firstRevision(firstOfName(known->second));
}

ObjectSetId RevisionStore::with(ObjectSetId set, ObjectSetId more) const {
  for (const RevisionId id : contents(more)) set = with(set, id);
  return set;
}

RevisionId RevisionStore::revise(RevisionId old, const Object& object) const {
  return static_cast<RevisionId>(revisions_.intern({object, objectIdOf(old)}));
}

RevisionId RevisionStore::revise(const Object& object) const {
  const auto uidOf = [](const Object& one) { return one.manifest["metadata"]["uid"]; };
  const auto [first, last] = idsByKey_.equal_range(object.name);
  const auto same = std::find_if(first, last, [&](const auto& entry) {
    return !object.is(Kind::Pod) || uidOf((*this)[firstRevision(entry.second)]) == uidOf(object);
  });
  assert(same != last);
  return revise(firstRevision(same->second), object);
}

RevisionId RevisionStore::edit(RevisionId pod, Edit what, Symbol detail) const {
  return edits_.get({toIndex(pod), toIndex(what), detail.number()}, [&] {
    const auto result = edited((*this)[pod], what, detail);
    return result ? revise(pod, *result) : RevisionId::None;
  });
}

RevisionId RevisionStore::inPluginCache(RevisionId original, Kind copy) const {
  return cached_.get({toIndex(original), toIndex(copy)}, [&] {
    Revision revision = (*this)[original];
    revision.name.kind = copy;
    revision.objectId =
        static_cast<ObjectId>(toIndex(revision.objectId) | toIndex(copy) << cacheKindShift);
    return static_cast<RevisionId>(revisions_.intern(revision));
  });
}

RevisionId RevisionStore::originalOf(RevisionId cached) const {
  return revise(firstRevision(originalObjectId(objectIdOf(cached))),
                Object((*this)[cached].manifest));
}

ObjectSetId RevisionStore::everything() const {
  return everything_.get({static_cast<std::uint32_t>(first_.size() + replaced_)},
                         [&] { return setOf(first_); });
}

ObjectSetId RevisionStore::setOf(std::vector<RevisionId> revisions) const {
  std::ranges::sort(revisions, {}, [&](RevisionId id) { return objectIdOf(id); });
  return static_cast<ObjectSetId>(sets_.intern(revisions));
}

ObjectSetId RevisionStore::replace(ObjectSetId set, ObjectId objectId, RevisionId revision) const {
  return replacements_.get({toIndex(set), toIndex(objectId), toIndex(revision)}, [&] {
    std::vector<RevisionId> revisions = sets_[toIndex(set)];
    auto at = std::ranges::lower_bound(revisions, objectId, {},
                                       [&](RevisionId id) { return objectIdOf(id); });
    if (at != revisions.end() && objectIdOf(*at) == objectId) at = revisions.erase(at);
    if (revision != RevisionId::None) revisions.insert(at, revision);
    return static_cast<ObjectSetId>(sets_.intern(revisions));
  });
}

RevisionId RevisionStore::lookUp(ObjectSetId set, ObjectId objectId) const {
  const auto all = contents(set);
  const auto at =
      std::ranges::lower_bound(all, objectId, {}, [&](RevisionId id) { return objectIdOf(id); });
  return at != all.end() && objectIdOf(*at) == objectId ? *at : RevisionId::None;
}

RevisionId RevisionStore::lookUp(ObjectSetId set, const ObjectKey& name) const {
  const auto [first, last] = idsByKey_.equal_range(name);
  for (auto named = first; named != last; ++named) {
    if (const RevisionId id = lookUp(set, named->second); id != RevisionId::None) return id;
  }
  return RevisionId::None;
}

std::vector<RevisionId> RevisionStore::podsBelow(ObjectSetId set, Symbol node,
                                                 std::int64_t priority) const {
  std::span<const RevisionId> candidates = contents(set);
  if (candidates.size() > mostUnindexed) {
    const auto& index = byNode_.get({toIndex(set)}, [&] {
      std::unordered_map<std::uint32_t, std::vector<RevisionId>> pods;
      for (const RevisionId id : contents(set)) pods[(*this)[id].node.number()].push_back(id);
      return pods;
    });
    const auto pods = index.find(node.number());
    candidates = pods == index.end() ? std::span<const RevisionId>() : pods->second;
  }
  return filterToVector(candidates, [&](RevisionId id) {
    return (*this)[id].node == node && (*this)[id].priority < priority;
  });
}

ObjectSetId RevisionStore::withHostState(ObjectSetId listers, std::uint32_t host,
                                         std::uint32_t state) const {
  const auto objectId = static_cast<ObjectId>(firstHostId + host);
  return replace(listers, objectId, hostStates_.get({host, state}, [&] {
    Revision number{{}, objectId};
    number.name.kind = Kind::Namespace;
    number.manifest = Value::count(state);
    return state == 0 ? RevisionId::None : static_cast<RevisionId>(revisions_.intern(number));
  }));
}

std::uint32_t RevisionStore::hostState(ObjectSetId listers, std::uint32_t host) const {
  const Revision& number = (*this)[lookUp(listers, static_cast<ObjectId>(firstHostId + host))];
  return static_cast<std::uint32_t>(number.manifest.number().whole());
}

std::vector<const Object*> RevisionStore::objects(ObjectSetId set) const {
  std::span<const RevisionId> ids = contents(set);
  while (!ids.empty() && toIndex(objectIdOf(ids.back())) >= firstHostId)
    ids = ids.first(ids.size() - 1);
  return mapToVector(ids, [&](RevisionId id) -> const Object* { return &(*this)[id]; });
}

Snapshot RevisionStore::cluster(ObjectSetId snapshot, ObjectSetId listers) const {
  std::vector<const Object*> all = objects(snapshot);
  std::ranges::copy(objects(listers), std::back_inserter(all));
  Snapshot cluster(all, Snapshot::PluginCaches::Given);
  for (const ObjectSetId set : {snapshot, listers}) {
    for (const RevisionId id : contents(set)) {
      const Revision& pod = (*this)[id];
      if (!pod.node.empty() && (*this)[firstRevision(originalObjectId(pod.objectId))].node.empty())
        cluster.noteScheduled(pod);
      if (const std::uint32_t number = toIndex(pod.objectId); number >= firstHostId)
        cluster.noteHostState(number - firstHostId, hostState(set, number - firstHostId));
    }
  }
  return cluster;
}

}  // namespace schedcheck
