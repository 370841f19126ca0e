// Finds the symmetries of a world: the nodes, and the pending pods, that differ in nothing but
// their names. Swapping two of them turns each run of the world into another of its runs.
#pragma once

#include <unordered_map>
#include <vector>

#include "checker/explore/environment.hpp"

namespace schedcheck {

/// The objects that a symmetry renames together: a pending pod, or a node with its CSINode and its
/// pods. Symmetric units list their corresponding objects and names in the same order.
struct SymmetricUnit {
  std::vector<ObjectId> objectIds;
  std::vector<Symbol> names;
  /// For a pending pod, its bit in a set of arrivals.
  std::uint64_t arrival = 0;
};

/// A mapping that gives units the names and object ids of other units.
class Renaming {
 public:
  /// Maps `from` to `to`. Returns false if that contradicts what has been added before.
  bool add(const SymmetricUnit& from, const SymmetricUnit& to);

  Symbol operator()(Symbol name) const;
  ObjectId operator()(ObjectId objectId) const;
  Value operator()(const Value& value) const;

 private:
  std::unordered_map<std::uint32_t, Symbol> names_;
  std::unordered_map<ObjectId, ObjectId> objectIds_;
};

/// The classes of two or more symmetric units. Any permutation within a class maps the world to
/// itself. Classes of pods come before classes of nodes.
std::vector<std::vector<SymmetricUnit>> findSymmetryClasses(const Environment& environment,
                                                            const SchedulerSetup& setup,
                                                            const RevisionStore& revisions);

}  // namespace schedcheck
