#include "checker/explore/symmetry.hpp"

#include <algorithm>
#include <numeric>

#include "reference/canonical_order.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The items of a list that is sorted by object id. A permutation changes their positions, so a
/// colour must not depend on those.
template <class T>
concept Sorted =
    requires(const RevisionStore& revisions, const T& item) { sortKey(revisions, item); };

std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  return mixHash(mixHash(1, seed), value);
}

}  // namespace

/// Colours the units of one state. Any colouring would be sound. This one gives corresponding units
/// of equivalent states the same colour, so that those states get the same representative.
class Symmetry::Colouring {
 public:
  Colouring(const Symmetry& symmetry, const SearchState& searchState)
      : symmetry_(symmetry),
        ordersPerObject_(searchState.state.ordersPerObject),
        colours_(symmetry.units_.size()) {
    for (std::size_t i = 0; i < colours_.size(); ++i)
      colours_[i] = (searchState.arrived & symmetry.units_[i].arrival) != 0 ? 1 : 0;
    walk(searchState.state);
  }

  /// Sorts one class after another. The sorted positions of a class then refine the colours of the
  /// units that are linked to it.
  Permutation sort() {
    Permutation places(colours_.size());
    std::size_t first = 0;
    for (const std::size_t end : symmetry_.ends_) {
      SmallVector<std::uint64_t, 16> refined = colours_;
      for (const auto& [tag, links] : objectSets_) {
        for (const Fact& link : *links) refine(link, tag, refined);
      }
      for (const Fact& link : links_) refine(link, 0, refined);
      for (std::size_t unit = first; unit < end; ++unit) {
        std::size_t place = first;
        for (std::size_t other = first; other < end; ++other)
          place += std::tie(refined[other], other) < std::tie(refined[unit], unit) ? 1U : 0U;
        colours_[unit] = places[unit] = static_cast<std::uint8_t>(place);
      }
      first = end;
    }
    return places;
  }

 private:
  /// Colours the units by a set of objects. `tag` says where in the state the set is.
  const Summary& addColours(ObjectSetId objects, std::uint64_t tag) {
    const Summary& summary = symmetry_.summaryOf(objects);
    for (std::size_t i = 0; i < colours_.size(); ++i)
      colours_[i] += mixHash(summary.colours[i], tag);
    return summary;
  }

  /// Colours the units by each set of objects and each list item of the state.
  template <class T>
  void walk(const T& value) {
    ++field_;
    if constexpr (std::is_same_v<T, ObjectSetId>) {
      objectSets_.push_back({field_, &addColours(value, field_).links});
    } else if constexpr (Reflected<T>) {
      forEachField(value, [&](const auto& field) { walk(field); });
    } else if constexpr (!Plain<T>) {
      std::uint64_t place = 0;
      for (const auto& item : value) {
        // A notification has its place among those of its object, if each object has its FIFOs.
        if constexpr (std::is_same_v<typename T::value_type, Notification>) {
          const bool isFirst =
              ordersPerObject_ && &item != value.begin() &&
              sortKey(symmetry_.revisions_, item) != sortKey(symmetry_.revisions_, *(&item - 1));
          place = isFirst ? 1 : place + 1;
        }
        if constexpr (std::is_same_v<typename T::value_type, InFlightItem>)
          place += item.isMarker() ? 1U : 0U;
        if constexpr (!Sorted<typename T::value_type>) ++place;
        Fact fact{mix(field_, place), {}};
        describe(item, fact);
        for (std::size_t i = 0; i < fact.units.size(); ++i)
          colours_[fact.units[i]] += mixHash(fact.hash, i);
        if (fact.units.size() > 1) links_.push_back(std::move(fact));
      }
    }
  }

  /// Adds one list item, or a part of it, to a fact.
  template <class T>
  void describe(const T& value, Fact& fact) {
    if constexpr (std::is_same_v<T, RevisionId>) {
      const Fact& known = symmetry_.factOf(value);
      fact.hash = mixHash(fact.hash, known.hash);
      for (const std::uint8_t unit : known.units) appendUnique(fact.units, unit);
    } else if constexpr (std::is_same_v<T, ObjectId>) {
      describe(symmetry_.revisions_.firstRevision(value), fact);
    } else if constexpr (std::is_same_v<T, ObjectSetId>) {
      addColours(value, fact.hash);
    } else if constexpr (std::is_same_v<T, Symbol>) {
      if (!value.empty()) symmetry_.describe(value, fact);
    } else if constexpr (Plain<T>) {
      fact.hash = (fact.hash * 31) + static_cast<std::uint64_t>(value);
    } else if constexpr (Reflected<T>) {
      forEachField(value, [&](const auto& field) { describe(field, fact); });
    } else {
      for (const auto& item : value) describe(item, fact);
    }
  }

  /// Mixes the colours of the units that a fact links into the colour of each of them.
  void refine(const Fact& link, std::uint64_t tag, SmallVector<std::uint64_t, 16>& refined) const {
    std::uint64_t hash = link.hash + tag;
    for (const std::uint8_t unit : link.units) hash = mixHash(hash, colours_[unit]);
    for (std::size_t i = 0; i < link.units.size(); ++i) refined[link.units[i]] += mixHash(hash, i);
  }

  const Symmetry& symmetry_;
  bool ordersPerObject_;
  SmallVector<std::uint64_t, 16> colours_;
  SmallVector<Fact, 8> links_;
  SmallVector<std::pair<std::uint64_t, const std::vector<Fact>*>> objectSets_;
  std::uint64_t field_ = 0;
};

/// Renames every field of a state under one permutation.
class Symmetry::Renamer {
 public:
  Renamer(const Symmetry& symmetry, const Permutation& permutation)
      : symmetry_(symmetry),
        revisions_(symmetry.revisions_),
        id_(symmetry.permutations_.intern(permutation)),
        renaming_(symmetry.renamings_.get(id_, [&] {
          Renaming renaming;
          for (std::size_t i = 0; i < permutation.size(); ++i)
            renaming.add(symmetry.units_[i], symmetry.units_[permutation[i]]);
          return renaming;
        })) {}

  template <class T>
  void rename(T& value) const {
    if constexpr (std::is_same_v<T, RevisionId> || std::is_same_v<T, ObjectSetId>) {
      if (value != T{}) value = imageOf(value);
    } else if constexpr (std::is_same_v<T, ObjectId>) {
      value = renaming_(value);
    } else if constexpr (std::is_same_v<T, Symbol>) {
      if (!value.empty()) value = renaming_(value);
    } else if constexpr (Reflected<T>) {
      forEachField(value, [&](auto& field) { rename(field); });
    } else if constexpr (!Plain<T>) {
      for (auto& item : value) rename(item);
    }
  }

 private:
  RevisionId imageOf(RevisionId id) const {
    return symmetry_.permuted_.get({id_, toIndex(id)}, [&] {
      const Revision& revision = revisions_[id];
      const ObjectId objectId = RevisionStore::originalObjectId(revision.objectId);
      const RevisionId image = revisions_.revise(revisions_.firstRevision(renaming_(objectId)),
                                                 Object(renaming_(revision.manifest)));
      return objectId == revision.objectId ? image
                                           : revisions_.inPluginCache(image, revision.name.kind);
    });
  }

  ObjectSetId imageOf(ObjectSetId objectSet) const {
    return symmetry_.objectSets_.get({id_, toIndex(objectSet)}, [&] {
      std::vector<RevisionId> images;
      for (const RevisionId id : revisions_.contents(objectSet)) images.push_back(imageOf(id));
      return revisions_.setOf(std::move(images));
    });
  }

  const Symmetry& symmetry_;
  const RevisionStore& revisions_;
  std::uint32_t id_;
  const Renaming& renaming_;
};

Permutation compose(const Permutation& outer, const Permutation& inner) {
  Permutation both;
  for (const std::uint8_t unit : inner) both.push_back(outer[unit]);
  return both;
}

std::uint64_t Symmetry::PermutationHash::operator()(const Permutation& permutation) const {
  return std::accumulate(permutation.begin(), permutation.end(), std::uint64_t{1}, mixHash);
}

Symmetry::Symmetry(const RevisionStore& revisions,
                   const std::vector<std::vector<SymmetricUnit>>& classes)
    : revisions_(revisions) {
  for (const std::vector<SymmetricUnit>& units : classes) {
    for (const SymmetricUnit& unit : units) {
      for (std::size_t i = 0; i < unit.names.size(); ++i) {
        // A name that the units share is not renamed.
        if (units[0].names[i] == units[1].names[i]) continue;
        roles_.try_emplace(unit.names[i].number(),
                           Role{static_cast<std::uint8_t>(units_.size()), mix(ends_.size(), i)});
      }
      units_.push_back(unit);
    }
    ends_.push_back(units_.size());
  }
}

void Symmetry::describe(Symbol text, Fact& fact) const {
  const auto role = roles_.find(text.number());
  if (role == roles_.end()) {
    fact.hash = mixHash(fact.hash, std::hash<std::string>{}(text.text()));
    return;
  }
  const auto known = std::ranges::find(fact.units, role->second.unit);
  fact.hash =
      mix(fact.hash + static_cast<std::uint64_t>(known - fact.units.begin()), role->second.hash);
  if (known == fact.units.end()) fact.units.push_back(role->second.unit);
}

void Symmetry::describe(const Value& value, Fact& fact) const {
  fact.hash = mix(fact.hash + value.size(), static_cast<std::uint64_t>(value.number().thousandths));
  if (value.shape() == Value::Shape::String) describe(value.symbol(), fact);
  if (value.isList()) {
    for (const Value& item : value.items()) describe(item, fact);
  }
  Value::Entries entries = value.entries();
  std::ranges::sort(entries, {}, &Value::Entries::value_type::first);
  for (const auto& [key, item] : entries) {
    describe(key, fact);
    describe(item, fact);
  }
}

const Symmetry::Fact& Symmetry::factOf(RevisionId revision) const {
  return facts_.get(toIndex(revision), [&] {
    Fact fact;
    describe(revisions_[revision].manifest, fact);
    return fact;
  });
}

const Symmetry::Summary& Symmetry::summaryOf(ObjectSetId objectSet) const {
  return summaries_.get(toIndex(objectSet), [&] {
    Summary summary{SmallVector<std::uint64_t, 8>(units_.size()), {}};
    for (const RevisionId id : revisions_.contents(objectSet)) {
      const Fact& fact = factOf(id);
      for (std::size_t i = 0; i < fact.units.size(); ++i)
        summary.colours[fact.units[i]] += mixHash(fact.hash, i);
      if (fact.units.size() > 1) summary.links.push_back(fact);
    }
    return summary;
  });
}

Permutation Symmetry::canonicalPermutation(const SearchState& searchState) const {
  return Colouring(*this, searchState).sort();
}

void Symmetry::apply(const Permutation& permutation, State& state) const {
  Renamer(*this, permutation).rename(state);
  sortLists(revisions_, state);
}

void Symmetry::apply(const Permutation& permutation, Write& write) const {
  const Renamer renamer(*this, permutation);
  renamer.rename(write.before);
  renamer.rename(write.after);
}

void Symmetry::apply(const Permutation& permutation, SearchState& searchState) const {
  if (std::ranges::is_sorted(permutation)) return;
  apply(permutation, searchState.state);
  const std::uint64_t arrived = searchState.arrived;
  for (std::size_t i = 0; i < units_.size(); ++i) {
    const std::uint64_t bit = units_[permutation[i]].arrival;
    searchState.arrived &= ~bit;
    if ((arrived & units_[i].arrival) != 0) searchState.arrived |= bit;
  }
}

}  // namespace schedcheck
