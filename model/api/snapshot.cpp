#include "model/api/snapshot.hpp"

#include <algorithm>
#include <unordered_set>

namespace schedcheck {
namespace {

std::vector<Value> manifests(std::span<const Object* const> objects) {
  std::vector<Value> values;
  for (const Object* object : objects) values.push_back(object->manifest);
  return values;
}

Value listOrNull(std::vector<Value> items) {
  return items.empty() ? Value() : Value::list(std::move(items));
}

}  // namespace

bool isCopied(const Object& object, Kind copy) {
  const KindInfo& kind = info(copy);
  return object.name.kind == kind.copyOf && !object.finished &&
         (!object.isPending() || kind.following != CacheSource::Placed);
}

Snapshot::Snapshot(std::span<const Object* const> objects, Copies copies) {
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
  for (std::size_t i = builtInKinds().size(); i < lists.size() && copies == Copies::InStep; ++i) {
    for (const Object* object : objects) {
      if (isCopied(*object, static_cast<Kind>(i))) lists[i].push_back(object->manifest);
    }
  }
  for (auto& list : lists) lists_.push_back(listOrNull(std::move(list)));
  pending_ = listOrNull(std::move(pending));
}

Snapshot snapshotOf(std::span<const Object> objects) {
  std::vector<const Object*> pointers;
  pointers.reserve(objects.size());
  for (const Object& object : objects) pointers.push_back(&object);
  return Snapshot(pointers);
}

const Value& Snapshot::all(Kind kind) const {
  static const Value none;
  // A kind that was declared after this cluster was made has no objects in it.
  return static_cast<std::size_t>(kind) < lists_.size() ? lists_[static_cast<std::size_t>(kind)]
                                                        : none;
}

Snapshot Snapshot::altered(std::span<const Object* const> adding,
                           std::span<const Object* const> removing) const {
  Snapshot result = *this;
  result.added_ = Value::list(manifests(adding));
  result.removed_ = Value::list(manifests(removing));
  for (const Object* pod : adding) result.arrivals_ = result.arrivals_.appended(pod->manifest);
  for (const Object* pod : removing)
    result.departures_ = result.departures_.appended(pod->manifest);
  std::vector<Value> pods = manifests(adding);
  for (const Value& pod : all(Kind::Pod).items()) {
    if (std::ranges::count(result.removed_.items(), pod.identity(), &Value::identity) == 0) {
      pods.push_back(pod);
    }
  }
  result.lists_[static_cast<std::size_t>(Kind::Pod)] = Value::list(std::move(pods));
  return result;
}

Snapshot Snapshot::afresh() const {
  Snapshot result = *this;
  result.added_ = result.removed_ = {};
  return result;
}

}  // namespace schedcheck
