// The objects that a plugin can see, listed by kind.
#pragma once

#include <span>
#include <vector>

#include "model/object.hpp"

namespace schedcheck {

class Cluster {
 public:
  /// Whether the plugins' private copies follow their originals, or are among the objects.
  enum class Copies : std::uint8_t { InStep, Given };

  /// Pods count only if their node is among the objects, as in a scheduler's snapshot.
  explicit Cluster(std::span<const Object* const> objects = {}, Copies copies = Copies::InStep);

  const Value& all(Kind kind) const;
  const Value& pending() const { return pending_; }

  /// The cluster that a framework tries out: with nominated pods, or without victims.
  Cluster altered(std::span<const Object* const> adding,
                  std::span<const Object* const> removing) const;
  /// The same, but with no memory of what was altered.
  Cluster afresh() const;

  const Value& added() const { return added_; }
  const Value& removed() const { return removed_; }

 private:
  std::vector<Value> lists_;
  Value pending_;
  Value added_;
  Value removed_;
};

/// Whether a private copy of the object's kind holds it. A copy of Pod has the placed pods.
bool isCopied(const Object& object);

}  // namespace schedcheck
