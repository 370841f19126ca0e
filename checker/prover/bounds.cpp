#include "checker/prover/bounds.hpp"

#include <algorithm>
#include <cassert>

namespace schedcheck::prover {

int Collection::sizeIn(const Bounds& bounds) const {
  const auto at =
      std::ranges::find(boundInfos, bound, [](const BoundInfo& one) { return one.name; });
  assert(at != boundInfos.end());
  return bounds.*at->value;
}

bool Collection::hasObjects() const {
  return bound != "terms" && bound != "inner" && bound != "keys";
}

Collection objectsOf(Kind kind) {
  const std::array bounds{"nodes", "pods", "namespaces"};
  const auto number = static_cast<std::size_t>(kind);
  return {number < bounds.size() ? bounds.at(number) : "objects", info(kind).collection};
}

Collection nominatedPodCollection() {
  return {"nominees", "nominated pods"};
}

Collection listAt(const std::string& path, int enclosingLists) {
  return {enclosingLists == 0 ? "terms" : "inner", path};
}

Collection keysOf(const Type& element) {
  return {"keys", "maps of " + element.name};
}

Capacity capacityOf(const Collection& collection, const Bounds& bounds,
                    const Capacities& capacities) {
  const auto at = capacities.find(collection);
  const Capacity capacity = at == capacities.end() ? Capacity() : at->second;
  return {std::max(capacity.size, collection.sizeIn(bounds)), capacity.hasReplicas};
}

}  // namespace schedcheck::prover
