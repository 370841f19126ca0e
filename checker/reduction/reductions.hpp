// The state-space reductions, which can be turned on and off one by one. Each leaves out states
// that no property can tell from the remaining ones. docs/reductions.md describes each and argues
// why it is sound.
#pragma once

#include <array>
#include <cstdint>

namespace schedcheck {

enum class Reduction : std::uint8_t {
  Symmetry,
  UnreadListers,
  LocalSteps,
  UnansweredEvents,
  EarlyEnd,
  EarlyArrival,
  LazyWrites,
  SilentMoves,
  LateEchoes,
  CycleFirst,
  PerObjectOrder,
  DeadFields,
};

/// The names on the command line, in the order of the enum.
constexpr std::array<const char*, 12> reductionNames{
    "symmetry",    "unread-listers", "local-steps",      "unanswered-events",
    "early-end",   "early-arrival",  "lazy-writes",      "silent-moves",
    "late-echoes", "cycle-first",    "per-object-order", "dead-fields"};

/// A set of reductions.
class Reductions {
 public:
  static constexpr Reductions all() { return Reductions((1U << reductionNames.size()) - 1); }
  static constexpr Reductions none() { return Reductions(0); }

  constexpr bool has(Reduction one) const { return (bits_ & bitOf(one)) != 0; }
  constexpr Reductions with(Reduction one) const { return Reductions(bits_ | bitOf(one)); }
  constexpr Reductions without(Reduction one) const { return Reductions(bits_ & ~bitOf(one)); }

  /// Those of these reductions that only merge states. The others leave out orders of steps, in any
  /// of which an invariant of the user's may be false.
  constexpr Reductions merging() const {
    using enum Reduction;
    return Reductions(bits_ & (bitOf(Symmetry) | bitOf(UnreadListers) | bitOf(UnansweredEvents) |
                               bitOf(DeadFields)));
  }

 private:
  explicit constexpr Reductions(unsigned bits) : bits_(bits) {}
  static constexpr unsigned bitOf(Reduction one) { return 1U << static_cast<unsigned>(one); }

  unsigned bits_;
};

}  // namespace schedcheck
