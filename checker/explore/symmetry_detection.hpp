// Finds the nodes, and the pending pods, that differ in nothing but their names, so that swapping
// two of them turns each run of a world into another of its runs.
#pragma once

#include <unordered_map>
#include <vector>

#include "checker/explore/environment.hpp"

namespace schedcheck {

/// What moves as one: a pending pod, or a node with the objects that belong to it. Alike units
/// have their parts in the same order.
struct Unit {
  std::vector<ObjectId> slots;
  std::vector<Symbol> names;
  /// A pending pod's bit among the arrivals.
  std::uint64_t arrival = 0;
};

/// Gives units the names and the slots of others.
class Renaming {
 public:
  /// False if that contradicts an earlier move.
  bool move(const Unit& from, const Unit& to);

  Symbol operator()(Symbol name) const;
  ObjectId operator()(ObjectId slot) const;
  Value operator()(const Value& value) const;

 private:
  std::unordered_map<std::uint32_t, Symbol> names_;
  std::unordered_map<ObjectId, ObjectId> slots_;
};

/// Classes of two or more units, any permutation within which maps the world to itself. Pods come
/// before nodes.
std::vector<std::vector<Unit>> findSymmetryClasses(const Environment& environment,
                                                   const SchedulerSetup& setup,
                                                   const RevisionStore& revisions);

}  // namespace schedcheck
