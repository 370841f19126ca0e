#include "model/api_server/revision_store.hpp"

#include <algorithm>

#include "model/api_server/change.hpp"

namespace schedcheck {
namespace {

/// The slot of a private copy is that of its original, with the copy's kind above these bits.
constexpr unsigned copyShift = 24;

Object withStatus(const Object& pod, const Value& status) {
  return pod.with({"status"}, status.size() == 0 ? Value() : status);
}

Object untried(const Object& pod) {
  std::vector<Value> conditions;
  for (const Value& entry : pod.status()["conditions"].items()) {
    if (entry["type"].text() != "PodScheduled") conditions.push_back(entry);
  }
  return withStatus(pod, pod.status().with({"conditions"},
                                           conditions.empty() ? Value() : Value::list(conditions)));
}

/// What a pod went through before it was placed is dropped, so that more states are equal.
Object placed(const Object& pod, Symbol node) {
  return untried(withStatus(pod, pod.status().with({"nominatedNodeName"}, {})))
      .with({"spec", "nodeName"}, node);
}

std::optional<Object> edited(const Object& pod, Edit what, Symbol detail) {
  switch (what) {
    case Edit::Place: return placed(pod, detail);
    case Edit::Nominate:
      return pod.with({"status", "nominatedNodeName"}, detail.empty() ? Value() : Value(detail));
    case Edit::Fail: return withCondition(pod, "PodScheduled", "False", detail);
    case Edit::Untry: return untried(pod);
    case Edit::Evict:
      return terminated(withCondition(pod, "DisruptionTarget", "True", "PreemptionByScheduler"));
    case Edit::Stub: break;
  }
  return blankObject(pod.name).with({"metadata", "uid"}, pod.manifest["metadata"]["uid"]);
}

}  // namespace

std::uint64_t RevisionStore::Hash::operator()(const std::vector<RevisionId>& view) const {
  std::uint64_t hash = 1;
  for (const RevisionId id : view) hash = mixHash(hash, number(id));
  return hash;
}

RevisionStore::RevisionStore() {
  revisions_.intern({});
  views_.intern({});
}

RevisionId RevisionStore::introduce(const Object& object) {
  const auto fresh = static_cast<ObjectId>(first_.size());
  Revision revision{object, fresh};
  const auto known = slots_.find(object.name);
  if (!object.is(Kind::Pod) && known != slots_.end()) {
    revision.slot = known->second;
  } else if (object.is(Kind::Pod) && !object.manifest["metadata"].has("uid")) {
    revision.manifest =
        object.manifest.with({"metadata", "uid"}, "#" + std::to_string(first_.size()));
  }
  const auto id = static_cast<RevisionId>(revisions_.intern(revision));
  if (revision.slot == fresh) {
    first_.push_back(id);
    slots_.emplace(object.name, fresh);
  }
  return id;
}

RevisionId RevisionStore::revise(RevisionId old, const Object& object) const {
  return static_cast<RevisionId>(revisions_.intern({object, objectIdOf(old)}));
}

RevisionId RevisionStore::edit(RevisionId pod, Edit what, Symbol detail) const {
  return edits_.get({number(pod), number(what), detail.number()}, [&] {
    const auto result = edited((*this)[pod], what, detail);
    return result ? revise(pod, *result) : RevisionId::None;
  });
}

RevisionId RevisionStore::copied(RevisionId original, Kind copy) const {
  return copies_.get({number(original), number(copy)}, [&] {
    Revision revision = (*this)[original];
    revision.name.kind = copy;
    revision.slot = static_cast<ObjectId>(number(revision.slot) | number(copy) << copyShift);
    return static_cast<RevisionId>(revisions_.intern(revision));
  });
}

ObjectId RevisionStore::originalSlot(ObjectId slot) {
  return static_cast<ObjectId>(number(slot) & ((1U << copyShift) - 1));
}

ObjectSetId RevisionStore::everything() const {
  return everything_.get({static_cast<std::uint32_t>(first_.size())},
                         [&] { return viewOf(first_); });
}

ObjectSetId RevisionStore::viewOf(std::vector<RevisionId> revisions) const {
  std::ranges::sort(revisions, {}, [&](RevisionId id) { return objectIdOf(id); });
  return static_cast<ObjectSetId>(views_.intern(revisions));
}

ObjectSetId RevisionStore::replace(ObjectSetId view, ObjectId slot, RevisionId revision) const {
  return replacements_.get({number(view), number(slot), number(revision)}, [&] {
    std::vector<RevisionId> revisions = views_[number(view)];
    auto at = std::ranges::lower_bound(revisions, slot, {},
                                       [&](RevisionId id) { return objectIdOf(id); });
    if (at != revisions.end() && objectIdOf(*at) == slot) at = revisions.erase(at);
    if (revision != RevisionId::None) revisions.insert(at, revision);
    return static_cast<ObjectSetId>(views_.intern(revisions));
  });
}

RevisionId RevisionStore::lookUp(ObjectSetId view, ObjectId slot) const {
  const auto all = contents(view);
  const auto at =
      std::ranges::lower_bound(all, slot, {}, [&](RevisionId id) { return objectIdOf(id); });
  return at != all.end() && objectIdOf(*at) == slot ? *at : RevisionId::None;
}

RevisionId RevisionStore::lookUp(ObjectSetId view, const ObjectKey& name) const {
  const auto [first, last] = slots_.equal_range(name);
  for (auto named = first; named != last; ++named) {
    if (const RevisionId id = lookUp(view, named->second); id != RevisionId::None) return id;
  }
  return RevisionId::None;
}

std::vector<const Object*> RevisionStore::objects(ObjectSetId view) const {
  std::vector<const Object*> all;
  for (const RevisionId id : contents(view)) all.push_back(&(*this)[id]);
  return all;
}

Snapshot RevisionStore::cluster(ObjectSetId snapshot, ObjectSetId listers) const {
  std::vector<const Object*> all = objects(snapshot);
  std::ranges::copy(objects(listers), std::back_inserter(all));
  Snapshot cluster(all, Snapshot::Copies::Given);
  for (const ObjectSetId view : {snapshot, listers}) {
    for (const RevisionId id : contents(view)) {
      const Revision& pod = (*this)[id];
      if (!pod.node.empty() && (*this)[firstRevision(originalSlot(pod.slot))].node.empty())
        cluster.noteScheduled(pod);
    }
  }
  return cluster;
}

}  // namespace schedcheck
