// The sizes of the clusters that a proof covers. Only the numbers of objects, list items and map
// keys are bounded. Strings and quantities are not.
#pragma once

#include <array>
#include <map>
#include <string>

#include "model/api/kind.hpp"

namespace schedcheck::prover {

/// Each field has the name of its flag, and is described in `boundInfos`.
struct Bounds {
  int nodes = 3;
  int pods = 3;
  int nominees = 1;
  int namespaces = 2;
  int objects = 2;
  int terms = 2;
  int inner = 2;
  int keys = 2;
};

constexpr int largestBound = 16;

struct BoundInfo {
  /// The name of the flag, which is also the key in a JSON report.
  const char* name;
  int Bounds::* value;
  /// The smallest value that the flag accepts.
  int least;
  /// What the bound counts, in the singular and in the plural.
  const char* one;
  const char* several;
  const char* help;
};

/// At least two nodes are needed, so that one can be added after the pod was rejected on another.
constexpr std::array<BoundInfo, 8> boundInfos{
    {{"nodes", &Bounds::nodes, 2, "node", "nodes", "The most nodes"},
     {"pods", &Bounds::pods, 1, "assigned pod", "assigned pods", "The most assigned pods"},
     {"nominees", &Bounds::nominees, 0, "nominated pod", "nominated pods",
      "The most other pods that are nominated to a node"},
     {"namespaces", &Bounds::namespaces, 1, "namespace", "namespaces", "The most namespaces"},
     {"objects", &Bounds::objects, 1, "object of each other kind", "objects of each other kind",
      "The most objects of each other kind"},
     {"terms", &Bounds::terms, 1, "term or other item in a list", "terms or other items in a list",
      "The most items in a list of an object: terms, taints, containers, volumes"},
     {"inner", &Bounds::inner, 1, "item in a list within an item", "items in a list within an item",
      "The most items in a list within such an item: expressions, values, ports"},
     {"keys", &Bounds::keys, 1, "label key and resource beside those looked up by name",
      "label keys and resources beside those looked up by name",
      "The most label keys, and resources, beside those that the plugin looks up by name"}}};

/// Something whose size is bounded: the objects of one kind, the lists at one path, or the keys of
/// the maps with one type of value.
struct Collection {
  /// The name of the bound that limits the collection.
  std::string bound;
  std::string name;

  /// The size that the bounds give the collection.
  int sizeIn(const Bounds& bounds) const;
  bool hasObjects() const;
  auto operator<=>(const Collection&) const = default;
};

Collection objectsOf(Kind kind);
Collection nominatedPodCollection();
/// The lists at a dotted path. The path omits list indices and map keys, as in
/// "spec.containers.ports".
Collection listAt(const std::string& path, int enclosingLists);
Collection keysOf(const Type& element);

/// How many items of a collection a symbolic cluster has.
struct Capacity {
  int size = 0;
  /// True if the items have multiplicities, and so can stand for any number of replicas.
  bool hasReplicas = false;
};
using Capacities = std::map<Collection, Capacity>;

/// The capacity that `capacities` gives the collection, raised to at least its size in `bounds`.
Capacity capacityOf(const Collection& collection, const Bounds& bounds,
                    const Capacities& capacities);

}  // namespace schedcheck::prover
