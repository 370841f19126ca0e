// Every revision of every object, and every set of revisions, under a small number. A state holds
// only these numbers, and answers are remembered by them: millions of states share thousands of
// views. The numbers depend on the timing of threads, so nothing may be ordered by them.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/api/object.hpp"
#include "model/api/snapshot.hpp"
#include "support/memo.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

/// One object through all its revisions; for pods, one UID. Slots count up in the order of the
/// input, so they can order things.
enum class ObjectId : std::uint32_t {};
enum class RevisionId : std::uint32_t { None };
/// At most one revision per slot: the API server's objects, a lister's, a snapshot.
enum class ObjectSetId : std::uint32_t { Empty };

/// The revision that a write leaves or, if it is a delete, the one that goes.
constexpr RevisionId latestOf(RevisionId before, RevisionId after) {
  return after == RevisionId::None ? before : after;
}

struct Revision : Object {
  ObjectId slot{};

  bool operator==(const Revision& other) const {
    return slot == other.slot && manifest == other.manifest;
  }
};

/// The ways in which the scheduler itself derives one revision of a pod from another.
enum class Edit : std::uint8_t {
  Place,     // on the node, as assumed or bound
  Nominate,  // for the node, or for none
  Fail,      // PodScheduled=False, for the reason
  Untry,     // no PodScheduled condition
  Evict,     // terminating through preemption; None if the pod goes at once
  Stub,      // nothing but its identity
};

class RevisionStore {
 public:
  RevisionStore();

  /// The first revision of an object; a pod is given a UID. Unlike the rest, not for threads.
  RevisionId introduce(const Object& object);
  RevisionId revise(RevisionId old, const Object& object) const;
  RevisionId edit(RevisionId pod, Edit what, Symbol detail = {}) const;

  /// The revision as a private copy holds it: under the copy's kind, and in a slot of its own.
  RevisionId copied(RevisionId original, Kind copy) const;

  /// The slot itself, unless it is that of a copy.
  static ObjectId originalSlot(ObjectId slot);

  const Revision& operator[](RevisionId id) const {
    return revisions_[static_cast<std::uint32_t>(id)];
  }
  /// Null for None.
  const Revision* find(RevisionId id) const {
    return id == RevisionId::None ? nullptr : &(*this)[id];
  }
  ObjectId objectIdOf(RevisionId id) const { return (*this)[id].slot; }
  /// The revision that a slot was introduced with.
  RevisionId firstRevision(ObjectId slot) const { return first_[static_cast<std::size_t>(slot)]; }

  /// The first revision of every slot.
  ObjectSetId everything() const;
  std::span<const RevisionId> contents(ObjectSetId view) const {
    return views_[static_cast<std::uint32_t>(view)];
  }
  ObjectSetId viewOf(std::vector<RevisionId> revisions) const;
  ObjectSetId with(ObjectSetId view, RevisionId revision) const {
    return replace(view, objectIdOf(revision), revision);
  }
  ObjectSetId replace(ObjectSetId view, ObjectId slot, RevisionId revision) const;
  RevisionId lookUp(ObjectSetId view, ObjectId slot) const;
  RevisionId lookUp(ObjectSetId view, const ObjectKey& name) const;

  std::vector<const Object*> objects(ObjectSetId view) const;
  /// The plugins' private copies are among the listers.
  Snapshot cluster(ObjectSetId snapshot, ObjectSetId listers = ObjectSetId::Empty) const;

 private:
  struct Hash {
    std::uint64_t operator()(const Revision& revision) const { return revision.manifest.hash(); }
    std::uint64_t operator()(const std::vector<RevisionId>& view) const;
    std::uint64_t operator()(const ObjectKey& name) const {
      return mixHash(name.space.number(), name.name.number());
    }
  };
  using Triple = std::array<std::uint32_t, 3>;

  Interner<Revision, Hash> revisions_;
  Interner<std::vector<RevisionId>, Hash> views_;
  Memo<Triple, RevisionId> edits_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> copies_;
  Memo<Triple, ObjectSetId> replacements_;
  Memo<std::array<std::uint32_t, 1>, ObjectSetId> everything_;
  std::vector<RevisionId> first_;
  /// Pods of one name have a slot each.
  std::unordered_multimap<ObjectKey, ObjectId, Hash> slots_;
};

}  // namespace schedcheck
