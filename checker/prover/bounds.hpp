// How large the clusters are that a proof speaks of. Strings and quantities have no bound.
#pragma once

#include <array>
#include <map>
#include <string>

#include "model/api/kind.hpp"

namespace schedcheck::prover {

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
  /// Its flag, and its key in a report.
  const char* name;
  int Bounds::* value;
  int least;
  /// What it counts, if there is one and if there are several.
  const char* one;
  const char* several;
  const char* help;
};

/// With fewer than two nodes, no node could join after a rejection.
constexpr std::array<BoundInfo, 8> boundInfos{
    {{"nodes", &Bounds::nodes, 2, "node", "nodes", "The most nodes"},
     {"pods", &Bounds::pods, 1, "placed pod", "placed pods", "The most placed pods"},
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

/// The objects of one kind, the lists at one path, or the keys of the maps of one type.
struct Collection {
  /// The name of the bound that limits it.
  std::string bound;
  std::string name;

  const BoundInfo& info() const;
  bool hasObjects() const;
  auto operator<=>(const Collection&) const = default;
};

Collection objectsOf(Kind kind);
Collection nominatedPods();
/// The path leads through lists and maps as if those were not there.
Collection listAt(const std::string& path, int enclosingLists);
Collection keysOf(const Type& element);

/// What a scene has of a collection.
struct Room {
  int size = 0;
  /// Its items have multiplicities.
  bool hasReplicas = false;
};
using Rooms = std::map<Collection, Room>;

/// What the bounds give the collection or, if that is more, what `rooms` does.
Room roomFor(const Collection& collection, const Bounds& bounds, const Rooms& rooms);

}  // namespace schedcheck::prover
