// Every revision of every object, and every set of revisions, under a small number. A state holds
// only these numbers, and answers are remembered by them: millions of states share thousands of
// views. The numbers depend on the timing of threads, so nothing may be ordered by them.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/api/snapshot.hpp"
#include "support/memo.hpp"
#include "model/api/object.hpp"
#include "support/reflect.hpp"

namespace schedcheck {

/// One object through all its revisions; for pods, one UID. Slots count up in the order of the
/// input, so they can order things.
enum class SlotId : std::uint32_t {};
enum class RevId : std::uint32_t { None };
/// At most one revision per slot: the API server's objects, a lister's, a snapshot.
enum class ViewId : std::uint32_t { Empty };

/// The revision that a write leaves or, if it is a delete, the one that goes.
constexpr RevId latestOf(RevId before, RevId after) {
  return after == RevId::None ? before : after;
}

struct Revision : Object {
  SlotId slot{};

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

class Catalog {
 public:
  Catalog();

  /// The first revision of an object; a pod is given a UID. Unlike the rest, not for threads.
  RevId introduce(const Object& object);
  RevId revise(RevId old, const Object& object) const;
  RevId edit(RevId pod, Edit what, Symbol detail = {}) const;

  /// The revision as a private copy holds it: under the copy's kind, and in a slot of its own.
  RevId copied(RevId original, Kind copy) const;

  /// The slot itself, unless it is that of a copy.
  static SlotId originalSlot(SlotId slot);

  const Revision& operator[](RevId id) const { return revisions_[static_cast<std::uint32_t>(id)]; }
  /// Null for None.
  const Revision* find(RevId id) const { return id == RevId::None ? nullptr : &(*this)[id]; }
  SlotId slotOf(RevId id) const { return (*this)[id].slot; }
  /// The revision that a slot was introduced with.
  RevId firstRevision(SlotId slot) const { return first_[static_cast<std::size_t>(slot)]; }

  /// The first revision of every slot.
  ViewId everything() const;
  std::span<const RevId> contents(ViewId view) const {
    return views_[static_cast<std::uint32_t>(view)];
  }
  ViewId viewOf(std::vector<RevId> revisions) const;
  ViewId with(ViewId view, RevId revision) const {
    return replace(view, slotOf(revision), revision);
  }
  ViewId replace(ViewId view, SlotId slot, RevId revision) const;
  RevId lookUp(ViewId view, SlotId slot) const;
  RevId lookUp(ViewId view, const Name& name) const;

  std::vector<const Object*> objects(ViewId view) const;
  /// The plugins' private copies are among the listers.
  Cluster cluster(ViewId snapshot, ViewId listers = ViewId::Empty) const;

 private:
  struct Hash {
    std::uint64_t operator()(const Revision& revision) const { return revision.manifest.hash(); }
    std::uint64_t operator()(const std::vector<RevId>& view) const;
    std::uint64_t operator()(const Name& name) const {
      return mixHash(name.space.number(), name.name.number());
    }
  };
  using Triple = std::array<std::uint32_t, 3>;

  Interner<Revision, Hash> revisions_;
  Interner<std::vector<RevId>, Hash> views_;
  Memo<Triple, RevId> edits_;
  Memo<std::array<std::uint32_t, 2>, RevId> copies_;
  Memo<Triple, ViewId> replacements_;
  Memo<std::array<std::uint32_t, 1>, ViewId> everything_;
  std::vector<RevId> first_;
  /// Pods of one name have a slot each.
  std::unordered_multimap<Name, SlotId, Hash> slots_;
};

}  // namespace schedcheck
