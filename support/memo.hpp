// Memoization and interning (hash consing), shared by all threads of a search. A lookup takes no
// lock, and an entry never moves, so a reference to it stays valid for the life of the table.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <mutex>
#include <type_traits>
#include <utility>

#include "support/append_only.hpp"

namespace schedcheck {

/// Combines a hash with one more value.
constexpr std::uint64_t mixHash(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t mixed = (seed ^ value) * 0x9e3779b97f4a7c15ULL;
  return mixed ^ (mixed >> 29U);
}

/// Hashes a key that consists of 32-bit numbers.
struct WordHash {
  template <class Key>
  std::uint64_t operator()(const Key& key) const {
    static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0);
    std::uint64_t hash = 1;
    const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(Key) / 4>>(key);
    for (std::size_t i = 0; i < words.size(); i += 2) {
      const std::uint64_t next = i + 1 < words.size() ? words[i + 1] : 0;
      hash = mixHash(hash, words[i] + (next * 0xd6e8feb86659fd93ULL));
    }
    return hash;
  }
};

/// Caches the results of a pure function.
template <class Key, class Result, class Hash = WordHash>
class Memo {
 public:
  /// Returns the cached result for the key, and calls `compute` if there is none. Two threads may
  /// both compute a missing result, in which case the first one to finish is kept.
  template <class Compute>
  const Result& get(const Key& key, const Compute& compute) const {
    const std::uint64_t hash = Hash{}(key);
    const auto matches = [&key](const Entry& entry) {
      if constexpr (std::has_unique_object_representations_v<Key>) {
        return __builtin_memcmp(&entry.key, &key, sizeof key) == 0;
      } else {
        return entry.key == key;
      }
    };
    const std::uint32_t known = entries_.find(hash, matches);
    if (known != HashIndex::absent) [[likely]]
      return entries_[known].result;
    return entries_[entries_.insert(hash, matches, key, Result(compute()))].result;
  }

 private:
  struct Entry {
    Key key;
    Result result;
  };

  mutable AppendOnlyTable<Entry> entries_;
};

/// A Memo whose keys are small integers, such as those of an Interner. It is an array and not a
/// hash table, because ids that were created together tend to be looked up together.
template <class Result>
class DenseMemo {
 public:
  template <class Compute>
  const Result& get(std::uint32_t number, const Compute& compute) const {
    if (number < cells_.size() && cells_[number].isKnown.load(std::memory_order_acquire)) [[likely]]
      return cells_[number].result;
    return insert(number, compute());
  }

 private:
  struct Cell {
    std::atomic<bool> isKnown = false;
    Result result = {};
  };

  [[gnu::noinline]] const Result& insert(std::uint32_t number, Result result) const {
    const std::scoped_lock lock(mutex_);
    while (cells_.size() <= number) cells_.add();
    Cell& cell = cells_[number];
    if (!cell.isKnown) cell.result = std::move(result);
    cell.isKnown.store(true, std::memory_order_release);
    return cell.result;
  }

  mutable AppendOnlyVector<Cell> cells_;
  mutable std::mutex mutex_;
};

/// Assigns each distinct value an id, counting from 0. Threads race for the ids, so nothing that a
/// user sees may depend on their order.
template <class T, class Hash, class Equal = std::equal_to<T>>
class Interner {
 public:
  std::uint32_t intern(const T& value) const {
    const std::uint64_t hash = mixHash(1, Hash{}(value));
    const auto matches = [&value](const T& other) { return Equal{}(other, value); };
    const std::uint32_t number = values_.find(hash, matches);
    return number != HashIndex::absent ? number : values_.insert(hash, matches, value);
  }

  const T& operator[](std::uint32_t number) const { return values_[number]; }

 private:
  mutable AppendOnlyTable<T> values_;
};

}  // namespace schedcheck
