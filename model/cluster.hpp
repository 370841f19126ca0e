// The objects that a plugin can see, listed by kind.
#pragma once

#include <span>
#include <vector>

#include "model/object.hpp"

namespace schedcheck {

class Cluster {
 public:
  /// Pods count only if their node is among the objects, as in a scheduler's snapshot.
  explicit Cluster(std::span<const Object* const> objects = {});

  const Value& all(Kind kind) const { return lists_[static_cast<std::size_t>(kind)]; }

  /// The cluster that a framework tries out: with nominated pods, or without victims.
  Cluster altered(std::span<const Object* const> adding,
                  std::span<const Object* const> removing) const;
  /// The same, but with no memory of what was altered.
  Cluster afresh() const;

  const Value& added() const { return added_; }
  const Value& removed() const { return removed_; }

 private:
  std::vector<Value> lists_;
  Value added_;
  Value removed_;
};

}  // namespace schedcheck
