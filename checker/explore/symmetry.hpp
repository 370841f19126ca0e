// Symmetry reduction. States that differ only by a permutation of symmetric nodes or pods are
// equivalent, so the search replaces each state by a canonical representative.
//
// Each unit gets a colour, which is a hash of all that the state says about it apart from names,
// and the units are sorted by colour. If units that differ get the same colour, equivalent states
// may keep several representatives. That costs states, but loses no behaviour.
#pragma once

#include "checker/explore/search_state.hpp"
#include "checker/explore/symmetry_detection.hpp"
#include "reference/framework/step_log.hpp"

namespace schedcheck {

/// For each unit, the position of the unit that it becomes.
using Permutation = SmallVector<std::uint8_t, 16>;

/// The permutation that applies `inner` first, and then `outer`.
Permutation compose(const Permutation& outer, const Permutation& inner);

class Symmetry {
 public:
  Symmetry(const RevisionStore& revisions, const std::vector<std::vector<SymmetricUnit>>& classes);

  /// The permutation that maps the state to its representative.
  Permutation canonicalPermutation(const SearchState& searchState) const;
  /// Renames the units throughout the state.
  void apply(const Permutation& permutation, SearchState& searchState) const;
  void apply(const Permutation& permutation, State& state) const;
  void apply(const Permutation& permutation, Write& write) const;

 private:
  class Colouring;
  class Renamer;

  /// Something that a state says about some units, such as one revision or one queue entry. The
  /// hash leaves out the units' names. It is computed from text and not from ids, so that it is the
  /// same in every run.
  struct Fact {
    std::uint64_t hash = 0;
    SmallVector<std::uint8_t, 8> units;
  };

  /// What a set of objects contributes to each unit's colour, and its facts that link several
  /// units.
  struct Summary {
    SmallVector<std::uint64_t, 8> colours;
    std::vector<Fact> links;
  };

  /// What a name is to the unit that it belongs to.
  struct Role {
    std::uint8_t unit;
    /// The hash is the same for corresponding names of symmetric units.
    std::uint64_t hash;
  };

  struct PermutationHash {
    std::uint64_t operator()(const Permutation& permutation) const;
  };

  void describe(Symbol text, Fact& fact) const;
  void describe(const Value& value, Fact& fact) const;
  const Fact& factOf(RevisionId revision) const;
  const Summary& summaryOf(ObjectSetId objectSet) const;

  const RevisionStore& revisions_;
  /// The units of all classes, one class after another, and the position at which each class ends.
  std::vector<SymmetricUnit> units_;
  std::vector<std::size_t> ends_;
  std::unordered_map<std::uint32_t, Role> roles_;
  DenseMemo<Fact> facts_;
  DenseMemo<Summary> summaries_;
  Interner<Permutation, PermutationHash> permutations_;
  DenseMemo<Renaming> renamings_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> permuted_;
  Memo<std::array<std::uint32_t, 2>, ObjectSetId> objectSets_;
};

}  // namespace schedcheck
