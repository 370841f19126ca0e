#include "checker/prover/bounds.hpp"

#include <algorithm>

namespace schedcheck::prover {

const BoundInfo& Collection::info() const {
  return *std::ranges::find(boundInfos, bound, [](const BoundInfo& one) { return one.name; });
}

bool Collection::hasObjects() const {
  return bound != "terms" && bound != "inner" && bound != "keys";
}

Collection objectsOf(Kind kind) {
  const std::array bounds{"nodes", "pods", "namespaces"};
  const auto number = static_cast<std::size_t>(kind);
  return {number < bounds.size() ? bounds.at(number) : "objects", info(kind).collection};
}

Collection nominatedPods() {
  return {"nominees", "nominated pods"};
}

Collection listAt(const std::string& path, int enclosingLists) {
  return {enclosingLists == 0 ? "terms" : "inner", path};
}

Collection keysOf(const Type& element) {
  return {"keys", "maps of " + element.name};
}

Room roomFor(const Collection& collection, const Bounds& bounds, const Rooms& rooms) {
  const auto at = rooms.find(collection);
  const Room room = at == rooms.end() ? Room() : at->second;
  return {std::max(room.size, bounds.*collection.info().value), room.hasReplicas};
}

}  // namespace schedcheck::prover
