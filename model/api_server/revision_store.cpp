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

std::uint64_t Catalog::Hash::operator()(const std::vector<RevId>& view) const {
  std::uint64_t hash = 1;
  for (const RevId id : view) hash = mixHash(hash, number(id));
  return hash;
}

Catalog::Catalog() {
  revisions_.intern({});
  views_.intern({});
}

RevId Catalog::introduce(const Object& object) {
  const auto fresh = static_cast<SlotId>(first_.size());
  Revision revision{object, fresh};
  const auto known = slots_.find(object.name);
  if (!object.is(Kind::Pod) && known != slots_.end()) {
    revision.slot = known->second;
  } else if (object.is(Kind::Pod) && !object.manifest["metadata"].has("uid")) {
    revision.manifest =
        object.manifest.with({"metadata", "uid"}, "#" + std::to_string(first_.size()));
  }
  const auto id = static_cast<RevId>(revisions_.intern(revision));
  if (revision.slot == fresh) {
    first_.push_back(id);
    slots_.emplace(object.name, fresh);
  }
  return id;
}

RevId Catalog::revise(RevId old, const Object& object) const {
  return static_cast<RevId>(revisions_.intern({object, slotOf(old)}));
}

RevId Catalog::edit(RevId pod, Edit what, Symbol detail) const {
  return edits_.get({number(pod), number(what), detail.number()}, [&] {
    const auto result = edited((*this)[pod], what, detail);
    return result ? revise(pod, *result) : RevId::None;
  });
}

RevId Catalog::copied(RevId original, Kind copy) const {
  return copies_.get({number(original), number(copy)}, [&] {
    Revision revision = (*this)[original];
    revision.name.kind = copy;
    revision.slot = static_cast<SlotId>(number(revision.slot) | number(copy) << copyShift);
    return static_cast<RevId>(revisions_.intern(revision));
  });
}

SlotId Catalog::originalSlot(SlotId slot) {
  return static_cast<SlotId>(number(slot) & ((1U << copyShift) - 1));
}

ViewId Catalog::everything() const {
  return everything_.get({static_cast<std::uint32_t>(first_.size())},
                         [&] { return viewOf(first_); });
}

ViewId Catalog::viewOf(std::vector<RevId> revisions) const {
  std::ranges::sort(revisions, {}, [&](RevId id) { return slotOf(id); });
  return static_cast<ViewId>(views_.intern(revisions));
}

ViewId Catalog::replace(ViewId view, SlotId slot, RevId revision) const {
  return replacements_.get({number(view), number(slot), number(revision)}, [&] {
    std::vector<RevId> revisions = views_[number(view)];
    auto at = std::ranges::lower_bound(revisions, slot, {}, [&](RevId id) { return slotOf(id); });
    if (at != revisions.end() && slotOf(*at) == slot) at = revisions.erase(at);
    if (revision != RevId::None) revisions.insert(at, revision);
    return static_cast<ViewId>(views_.intern(revisions));
  });
}

RevId Catalog::lookUp(ViewId view, SlotId slot) const {
  const auto all = contents(view);
  const auto at = std::ranges::lower_bound(all, slot, {}, [&](RevId id) { return slotOf(id); });
  return at != all.end() && slotOf(*at) == slot ? *at : RevId::None;
}

RevId Catalog::lookUp(ViewId view, const Name& name) const {
  const auto [first, last] = slots_.equal_range(name);
  for (auto named = first; named != last; ++named) {
    if (const RevId id = lookUp(view, named->second); id != RevId::None) return id;
  }
  return RevId::None;
}

std::vector<const Object*> Catalog::objects(ViewId view) const {
  std::vector<const Object*> all;
  for (const RevId id : contents(view)) all.push_back(&(*this)[id]);
  return all;
}

Cluster Catalog::cluster(ViewId snapshot, ViewId listers) const {
  std::vector<const Object*> all = objects(snapshot);
  std::ranges::copy(objects(listers), std::back_inserter(all));
  Cluster cluster(all, Cluster::Copies::Given);
  for (const ViewId view : {snapshot, listers}) {
    for (const RevId id : contents(view)) {
      const Revision& pod = (*this)[id];
      if (!pod.node.empty() && (*this)[firstRevision(originalSlot(pod.slot))].node.empty())
        cluster.noteScheduled(pod);
    }
  }
  return cluster;
}

}  // namespace schedcheck
