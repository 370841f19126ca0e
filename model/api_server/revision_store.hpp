// Interns every revision of every object, and every set of revisions, under a small id. A search
// state holds only these ids, and plugin results are memoized by them. This pays because millions
// of states share a few thousand object sets.
//
// RevisionIds and ObjectSetIds depend on the timing of threads, so nothing may be ordered by them.
#pragma once

#include <bitset>
#include <cstdint>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/api/object.hpp"
#include "model/api/snapshot.hpp"
#include "support/memo.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

/// Identifies one object through all its revisions. A recreated pod has another UID, and so another
/// ObjectId. ObjectIds count up in the order of the input, so it is safe to order by them.
enum class ObjectId : std::uint32_t {};
/// Identifies the contents of an object at one time. None stands for an absent object.
enum class RevisionId : std::uint32_t { None };
/// Identifies a set of revisions with at most one per object, such as the contents of the API
/// server, a lister or a snapshot.
enum class ObjectSetId : std::uint32_t { Empty };

/// Returns the revision after a write or, for a deletion, the revision that was deleted.
constexpr RevisionId latestOf(RevisionId before, RevisionId after) {
  return after == RevisionId::None ? before : after;
}

struct Revision : Object {
  ObjectId objectId{};

  bool operator==(const Revision& other) const {
    return objectId == other.objectId && manifest == other.manifest;
  }
};

/// The ways in which the scheduler itself derives one revision of a pod from another.
enum class Edit : std::uint8_t {
  /// Assigns the pod to the node `detail`, as when it is assumed or bound.
  Assign,
  /// Sets the pod's nominatedNodeName to `detail`, which may be empty.
  Nominate,
  /// Sets the condition PodScheduled=False, with the reason `detail`.
  Fail,
  /// Removes the PodScheduled condition.
  ClearScheduledCondition,
  /// Starts the graceful deletion of a preemption victim. The result is None if the pod is removed
  /// at once.
  Preempt,
  /// Keeps nothing but the pod's namespace, name and UID.
  Stub,
};

class RevisionStore {
 public:
  RevisionStore();

  /// Adds an object from the input, and returns its revision. A pod gets a new ObjectId, and a UID
  /// if it has none. Any other object shares the ObjectId of an earlier one of the same name. This
  /// is the only method that is not thread-safe, so it also introduces a blank object for each one
  /// that a controller may create for this object later.
  RevisionId introduce(const Object& object);
  /// Returns the revision of the same object as `old` that has the given contents.
  RevisionId revise(RevisionId old, const Object& object) const;
  /// The same for an object that has been introduced, which is found by its name and UID.
  RevisionId revise(const Object& object) const;
  RevisionId edit(RevisionId pod, Edit what, Symbol detail = {}) const;

  /// Returns the revision as a plugin cache holds it: with the cache's kind, and with an ObjectId
  /// of its own.
  RevisionId inPluginCache(RevisionId original, Kind copy) const;

  RevisionId originalOf(RevisionId cached) const;

  /// Maps the ObjectId of an entry in a plugin cache to that of the original object. Any other id
  /// is returned unchanged.
  static ObjectId originalObjectId(ObjectId objectId) {
    return static_cast<ObjectId>(toIndex(objectId) & ((1U << cacheKindShift) - 1));
  }

  const Revision& operator[](RevisionId id) const {
    return revisions_[static_cast<std::uint32_t>(id)];
  }
  /// Returns the revision, or null for None.
  const Revision* find(RevisionId id) const {
    return id == RevisionId::None ? nullptr : &(*this)[id];
  }
  ObjectId objectIdOf(RevisionId id) const { return (*this)[id].objectId; }
  /// Returns the revision that an object was introduced with.
  RevisionId firstRevision(ObjectId objectId) const {
    return first_[static_cast<std::size_t>(objectId)];
  }

  /// Returns that of the first object with this name, or None if there has never been one.
  RevisionId firstRevision(const ObjectKey& name) const;

  bool hasObjectsOf(Kind kind) const { return kinds_.test(static_cast<std::size_t>(kind)); }

  /// Returns the first object that was introduced with this one's name.
  ObjectId firstOfName(ObjectId objectId) const {
    return firstOfName_[static_cast<std::size_t>(objectId)];
  }

  /// Returns the set of the first revisions of all objects.
  ObjectSetId everything() const;
  /// Returns the revisions of a set, ordered by ObjectId.
  std::span<const RevisionId> contents(ObjectSetId set) const {
    return sets_[static_cast<std::uint32_t>(set)];
  }
  ObjectSetId setOf(std::vector<RevisionId> revisions) const;
  ObjectSetId with(ObjectSetId set, RevisionId revision) const {
    return replace(set, objectIdOf(revision), revision);
  }
  ObjectSetId with(ObjectSetId set, ObjectSetId more) const;
  /// Returns the set with the object's revision added or replaced, or removed if `revision` is
  /// None.
  ObjectSetId replace(ObjectSetId set, ObjectId objectId, RevisionId revision) const;
  RevisionId lookUp(ObjectSetId set, ObjectId objectId) const;
  RevisionId lookUp(ObjectSetId set, const ObjectKey& name) const;

  /// Returns the set's pods on this node whose priority is lower than the given one.
  std::vector<RevisionId> podsBelow(ObjectSetId set, Symbol node, std::int64_t priority) const;

  /// The state of hosted plugins is kept among the listers, as a number, since their answers depend
  /// on both. `objects` leaves it out. A set without one has the state 0.
  ObjectSetId withHostState(ObjectSetId listers, std::uint32_t host, std::uint32_t state) const;
  std::uint32_t hostState(ObjectSetId listers, std::uint32_t host) const;

  std::vector<const Object*> objects(ObjectSetId set) const;
  /// Returns the Snapshot that plugins see. `listers` includes the contents of the plugin caches.
  Snapshot cluster(ObjectSetId snapshot, ObjectSetId listers = ObjectSetId::Empty) const;

 private:
  /// The ObjectId of an entry in a plugin cache is that of the original object, with the cache's
  /// kind stored above this many bits.
  static constexpr unsigned cacheKindShift = 24;
  /// The ObjectIds from this one on stand for the states of hosts.
  static constexpr std::uint32_t firstHostId = 0xffU << cacheKindShift;

  struct Hash {
    std::uint64_t operator()(const Revision& revision) const { return revision.manifest.hash(); }
    std::uint64_t operator()(const std::vector<RevisionId>& set) const;
    std::uint64_t operator()(const ObjectKey& name) const {
      return mixHash(name.ns.number(), name.name.number());
    }
  };
  using Triple = std::array<std::uint32_t, 3>;

  Interner<Revision, Hash> revisions_;
  Interner<std::vector<RevisionId>, Hash> sets_;
  Memo<Triple, RevisionId> edits_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> cached_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> hostStates_;
  Memo<Triple, ObjectSetId> replacements_;
  Memo<std::array<std::uint32_t, 1>, ObjectSetId> everything_;
  /// For a large set, its pods by the number of their node's name.
  Memo<std::array<std::uint32_t, 1>, std::unordered_map<std::uint32_t, std::vector<RevisionId>>>
      byNode_;
  std::vector<RevisionId> first_;
  std::vector<ObjectId> firstOfName_;
  /// The objects that are still blank, and the number of those that an input has filled in since.
  std::set<ObjectId> reserved_;
  std::bitset<maxKinds> kinds_;
  std::size_t replaced_ = 0;
  std::size_t recreations_ = 0;
  /// The ids of the objects with each key. Only recreated pods have more than one.
  std::unordered_multimap<ObjectKey, ObjectId, Hash> idsByKey_;
};

}  // namespace schedcheck
