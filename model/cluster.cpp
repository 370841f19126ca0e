#include "model/cluster.hpp"

#include <algorithm>
#include <unordered_set>

namespace schedcheck {
namespace {

std::vector<Value> manifests(std::span<const Object* const> objects) {
  std::vector<Value> values;
  for (const Object* object : objects) values.push_back(object->manifest);
  return values;
}

}  // namespace

Cluster::Cluster(std::span<const Object* const> objects) {
  std::unordered_set<std::uint32_t> nodes;
  for (const Object* object : objects) {
    if (object->is(Kind::Node)) nodes.insert(object->name.name.number());
  }
  std::vector<std::vector<Value>> lists(kinds().size());
  for (const Object* object : objects) {
    if (object->is(Kind::Pod) && (object->finished || !nodes.contains(object->node.number()))) {
      continue;
    }
    lists[static_cast<std::size_t>(object->name.kind)].push_back(object->manifest);
  }
  for (auto& list : lists) lists_.push_back(list.empty() ? Value() : Value::list(std::move(list)));
}

Cluster Cluster::altered(std::span<const Object* const> adding,
                         std::span<const Object* const> removing) const {
  Cluster result = *this;
  result.added_ = Value::list(manifests(adding));
  result.removed_ = Value::list(manifests(removing));
  std::vector<Value> pods = manifests(adding);
  for (const Value& pod : all(Kind::Pod).items()) {
    if (std::ranges::count(result.removed_.items(), pod.identity(), &Value::identity) == 0) {
      pods.push_back(pod);
    }
  }
  result.lists_[static_cast<std::size_t>(Kind::Pod)] = Value::list(std::move(pods));
  return result;
}

Cluster Cluster::afresh() const {
  Cluster result = *this;
  result.added_ = result.removed_ = {};
  return result;
}

}  // namespace schedcheck
