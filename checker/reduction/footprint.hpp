// A footprint is the part of the state that a step reads and writes. Two steps conflict if one
// writes what the other touches. Steps that do not conflict commute: either order gives the same
// state, and neither enables or disables the other.
#pragma once

#include <array>
#include <cstdint>

namespace schedcheck {

/// A set of objects, as bits. Objects of one name have one bit, and so may unrelated objects in a
/// large world (see WorldFacts), which only makes more steps conflict.
using ObjectMask = std::uint32_t;
constexpr ObjectMask allObjects = ~ObjectMask{0};

/// The state is divided into these parts, and each part is divided by object.
enum class Part : std::uint8_t {
  /// The object in the API server, and the tail of the FIFO that a write to it joins.
  Api,
  /// The pod in the pod lister.
  Lister,
  /// What plugins read beside the snapshot: State::listers.
  PluginView,
  /// The node or the pod in the scheduler's cache.
  Cache,
  /// Whether the cache has the pod, and whether as assumed.
  Assumed,
  /// Whether the pod is in a sub-queue and in which version, and how many places one-place counts.
  Queue,
  /// The pod's marker in inFlightEvents.
  InFlight,
  /// Which sub-queue has the pod, and which of the in-flight events could requeue it.
  Wakeup,
  /// The pod as the Filter of other pods sees it while it is nominated.
  Nominator,
  /// The pod's cycles. Their own steps count as reading this, since they commute with each other. A
  /// step that stops a cycle or looks at it from outside counts as writing.
  Cycles,
  /// Whether a preemption gates the pod.
  Preempting,
  /// This part is not divided by object. Its bits are the constants below.
  Global,
};

/// The order of the timestamps in the queue. A step reads it if it matters whether a Requeue has
/// come before.
constexpr ObjectMask queueOrder = 1;
/// Whether the scheduling loop is free to pop. As with Part::Cycles, its own steps only read this.
constexpr ObjectMask schedulingLoop = 2;
/// Which pending pods would fit beside the assumed and the nominated ones. Only liveness reads it.
constexpr ObjectMask freeRoom = 4;

class Footprint {
 public:
  static constexpr Footprint everything() {
    Footprint all;
    all.touched_.fill(allObjects);
    all.written_.fill(allObjects);
    return all;
  }

  constexpr Footprint& read(Part part, ObjectMask objects) {
    touched_[static_cast<std::size_t>(part)] |= objects;
    return *this;
  }
  constexpr Footprint& write(Part part, ObjectMask objects) {
    written_[static_cast<std::size_t>(part)] |= objects;
    return read(part, objects);
  }
  constexpr Footprint& operator|=(const Footprint& other) {
    for (std::size_t i = 0; i < width; ++i) touched_[i] |= other.touched_[i];
    for (std::size_t i = 0; i < width; ++i) written_[i] |= other.written_[i];
    return *this;
  }
  /// Takes a part out.
  constexpr void forget(Part part) {
    touched_[static_cast<std::size_t>(part)] = written_[static_cast<std::size_t>(part)] = 0;
  }

  constexpr ObjectMask touched(Part part) const { return touched_[static_cast<std::size_t>(part)]; }
  constexpr ObjectMask written(Part part) const { return written_[static_cast<std::size_t>(part)]; }
  /// The objects over which the two conflict, in whatever part.
  constexpr ObjectMask conflicts(const Footprint& other) const {
    ObjectMask objects = 0;
    for (std::size_t i = 0; i < width; ++i)
      objects |= (written_[i] & other.touched_[i]) | (touched_[i] & other.written_[i]);
    return objects;
  }
  constexpr bool conflictsWith(const Footprint& other) const { return conflicts(other) != 0; }
  constexpr bool operator==(const Footprint&) const = default;

 private:
  /// The number of parts.
  static constexpr std::size_t width = 12;

  std::array<ObjectMask, width> touched_{};
  std::array<ObjectMask, width> written_{};
};

constexpr Footprint operator|(Footprint one, const Footprint& other) {
  return one |= other;
}

}  // namespace schedcheck
