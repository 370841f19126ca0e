// A snapshot of the cluster as a plugin sees it: the objects of each kind, as lists of manifests.
#pragma once

#include <span>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

class Snapshot {
 public:
  /// Where the contents of plugin caches come from. With Derived, each cache is up to date with the
  /// objects of its kind. With Given, the cached objects are among the constructor's arguments.
  enum class PluginCaches : std::uint8_t { Derived, Given };

  /// An assigned pod is included only if its node is among the objects, as in a scheduler's
  /// snapshot.
  explicit Snapshot(std::span<const Object* const> objects = {},
                    PluginCaches caches = PluginCaches::Derived);

  const Value& all(Kind kind) const;
  const Value& pending() const { return pending_; }

  /// Returns the snapshot with some pods added and others removed, as the framework does for
  /// nominated pods and for preemption victims.
  Snapshot withPods(std::span<const Object* const> adding,
                    std::span<const Object* const> removing) const;
  /// Adds or replaces the object of this name in one collection. Null removes it.
  void replace(Kind kind, const ObjectKey& name, const Value& manifest);
  /// Returns a snapshot of the same objects in which `added` and `removed` are empty, so that
  /// plugins run PreFilter on it instead of AddPod and RemovePod.
  Snapshot asBaseline() const;

  /// `added` and `removed` are the arguments of the last call to `withPods`.
  const Value& added() const { return added_; }
  const Value& removed() const { return removed_; }
  /// These two lists accumulate over all calls to `withPods`, and `asBaseline` keeps them. Plugin
  /// caches do not reflect them.
  const Value& arrivals() const { return arrivals_; }
  const Value& departures() const { return departures_; }

  /// Returns the assigned pods that this scheduler has assigned itself, if the creator of the
  /// snapshot has recorded them with `noteScheduled`.
  const Value& scheduled() const { return scheduled_; }
  void noteScheduled(const Object& pod) { scheduled_ = scheduled_.appended(pod.manifest); }

  /// For an invariant: the pods that the scheduler has assumed and that are not bound yet, and
  /// those of them that wait at Permit.
  const Value& assumed() const { return assumed_; }
  const Value& waiting() const { return waiting_; }
  void noteAssumed(const Object& pod, bool isWaiting) {
    assumed_ = assumed_.appended(pod.manifest);
    if (isWaiting) waiting_ = waiting_.appended(pod.manifest);
  }

  /// Returns the number of the state of the plugins that this host runs, or 0 if none is recorded.
  std::uint32_t hostState(std::uint32_t host) const;
  void noteHostState(std::uint32_t host, std::uint32_t state) {
    hostStates_.emplace_back(host, state);
  }

 private:
  std::vector<Value> lists_;
  Value pending_;
  Value added_;
  Value removed_;
  Value arrivals_;
  Value departures_;
  Value scheduled_;
  Value assumed_;
  Value waiting_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> hostStates_;
};

Snapshot snapshotOf(std::span<const Object> objects);

/// Returns whether an up-to-date plugin cache of the given kind holds the object.
bool isInPluginCache(const Object& object, Kind cache);

}  // namespace schedcheck
