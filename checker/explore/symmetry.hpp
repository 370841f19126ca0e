// Folds positions that differ only in which of several alike units is which. Each unit gets a
// colour from all that the position says of it, names apart, and the units are sorted by colour.
// Where different units share a colour, an orbit keeps more than one position, which is still
// exact.
#pragma once

#include "checker/explore/search_state.hpp"
#include "checker/explore/symmetry_detection.hpp"

namespace schedcheck {

/// For each unit, the one whose place it takes.
using Permutation = SmallVector<std::uint8_t, 16>;

/// First `inner`, and then `outer`.
Permutation compose(const Permutation& outer, const Permutation& inner);

class Symmetry {
 public:
  Symmetry(const RevisionStore& revisions, const std::vector<std::vector<Unit>>& classes);

  /// The permutation that takes the position to the representative of its orbit.
  Permutation folding(const SearchState& position) const;
  void apply(const Permutation& permutation, SearchState& position) const;

 private:
  class Colouring;
  class Mover;

  /// A statement about some units. Hashes come from texts, so they are the same in every run.
  struct Fact {
    std::uint64_t hash = 0;
    SmallVector<std::uint8_t, 8> units;
  };

  /// What a view says of each unit alone, and its facts about several.
  struct Summary {
    SmallVector<std::uint64_t, 8> colours;
    std::vector<Fact> links;
  };

  struct Role {
    std::uint8_t unit;
    /// The same for the parts of alike units that correspond.
    std::uint64_t hash;
  };

  struct PermutationHash {
    std::uint64_t operator()(const Permutation& permutation) const;
  };

  void describe(Symbol text, Fact& fact) const;
  void describe(const Value& value, Fact& fact) const;
  const Fact& factOf(RevisionId revision) const;
  const Summary& summaryOf(ObjectSetId view) const;

  const RevisionStore& revisions_;
  std::vector<Unit> units_;
  /// Where each class ends among them.
  std::vector<std::size_t> ends_;
  std::unordered_map<std::uint32_t, Role> roles_;
  DenseMemo<Fact> facts_;
  DenseMemo<Summary> summaries_;
  Interner<Permutation, PermutationHash> permutations_;
  DenseMemo<Renaming> renamings_;
  Memo<std::array<std::uint32_t, 2>, RevisionId> permuted_;
  Memo<std::array<std::uint32_t, 2>, ObjectSetId> views_;
};

}  // namespace schedcheck
