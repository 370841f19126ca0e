// The objects that a plugin can see, listed by kind.
#pragma once

#include <span>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

class Snapshot {
 public:
  /// Whether the plugins' private copies follow their originals, or are among the objects.
  enum class Copies : std::uint8_t { InStep, Given };

  /// Pods count only if their node is among the objects, as in a scheduler's snapshot.
  explicit Snapshot(std::span<const Object* const> objects = {}, Copies copies = Copies::InStep);

  const Value& all(Kind kind) const;
  const Value& pending() const { return pending_; }

  /// The cluster that a framework tries out: with nominated pods, or without victims.
  Snapshot altered(std::span<const Object* const> adding,
                   std::span<const Object* const> removing) const;
  /// The same, but with no memory of what was altered.
  Snapshot afresh() const;

  const Value& added() const { return added_; }
  const Value& removed() const { return removed_; }
  /// All that has been added and removed, which even afresh() keeps, and no private copy shows.
  const Value& arrivals() const { return arrivals_; }
  const Value& departures() const { return departures_; }

  /// The placed pods that this scheduler has put there. Whoever makes the cluster may know them.
  const Value& scheduled() const { return scheduled_; }
  void noteScheduled(const Object& pod) { scheduled_ = scheduled_.appended(pod.manifest); }

 private:
  std::vector<Value> lists_;
  Value pending_;
  Value added_;
  Value removed_;
  Value arrivals_;
  Value departures_;
  Value scheduled_;
};

Snapshot snapshotOf(std::span<const Object> objects);

/// Whether the private copy holds the object.
bool isCopied(const Object& object, Kind copy);

}  // namespace schedcheck
