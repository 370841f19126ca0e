#include "model/api/snapshot.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "support/algorithm.hpp"

namespace schedcheck {

bool isInPluginCache(const Object& object, Kind cache) {
  const KindInfo& kind = info(cache);
  return object.name.kind == kind.cacheOf && !object.finished && !isFilledByEffects(cache) &&
         (!object.isPending() || kind.cacheSource != CacheSource::AssignedPods);
}

Snapshot::Snapshot(std::span<const Object* const> objects, PluginCaches caches) {
  std::unordered_set<std::uint32_t> nodes;
  for (const Object* object : objects) {
    if (object->is(Kind::Node)) nodes.insert(object->name.name.number());
  }
  std::vector<std::vector<Value>> lists(kindCount());
  std::vector<Value> pending;
  for (const Object* object : objects) {
    if (object->isPending()) pending.push_back(object->manifest);
    if (!object->is(Kind::Pod) || (!object->finished && nodes.contains(object->node.number())))
      lists[static_cast<std::size_t>(object->name.kind)].push_back(object->manifest);
  }
  for (std::size_t i = builtInKinds().size(); i < lists.size() && caches == PluginCaches::Derived;
       ++i) {
    const auto cache = static_cast<Kind>(i);
    const Kind original = originalOf(cache);
    if (original == cache || isFilledByEffects(cache)) continue;
    if (original != Kind::Pod) lists[i] = lists[static_cast<std::size_t>(original)];
    for (const Object* object : original == Kind::Pod ? objects : objects.first(0)) {
      if (isInPluginCache(*object, cache)) lists[i].push_back(object->manifest);
    }
  }
  for (auto& list : lists) lists_.push_back(Value::listOrNull(std::move(list)));
  pending_ = Value::listOrNull(std::move(pending));
}

Snapshot snapshotOf(std::span<const Object> objects) {
  return Snapshot(mapToVector(objects, [](const Object& object) { return &object; }));
}

const Value& Snapshot::all(Kind kind) const {
  static const Value none;
  // A kind that was declared after this snapshot was made has no objects in it.
  return static_cast<std::size_t>(kind) < lists_.size() ? lists_[static_cast<std::size_t>(kind)]
                                                        : none;
}

Snapshot Snapshot::withPods(std::span<const Object* const> adding,
                            std::span<const Object* const> removing) const {
  Snapshot result = *this;
  std::vector<Value> pods = mapToVector(adding, &Object::manifest);
  result.added_ = Value::list(pods);
  result.removed_ = Value::list(mapToVector(removing, &Object::manifest));
  result.arrivals_ = arrivals_.concatenated(result.added_.items());
  result.departures_ = departures_.concatenated(result.removed_.items());
  for (const Value& pod : all(Kind::Pod).items()) {
    if (std::ranges::count(result.removed_.items(), pod.identity(), &Value::identity) == 0) {
      pods.push_back(pod);
    }
  }
  result.lists_[static_cast<std::size_t>(Kind::Pod)] = Value::list(std::move(pods));
  return result;
}

void Snapshot::replace(Kind kind, const ObjectKey& name, const Value& manifest) {
  const auto isIt = [&](const Value& other) {
    return nameOf(other) == name.name && other["metadata"]["namespace"].symbol() == name.ns;
  };
  const Value list = manifest.isNull()
                         ? Value::listOrNull(filterToVector(all(kind).items(), std::not_fn(isIt)))
                         : replacedOrAppended(all(kind), manifest, isIt);
  lists_.resize(kindCount());
  lists_[static_cast<std::size_t>(kind)] = list;
}

std::uint32_t Snapshot::hostState(std::uint32_t host) const {
  for (const auto& [one, state] : hostStates_) {
    if (one == host) return state;
  }
  return 0;
}

Snapshot Snapshot::asBaseline() const {
  Snapshot result = *this;
  result.added_ = result.removed_ = {};
  return result;
}

}  // namespace schedcheck
