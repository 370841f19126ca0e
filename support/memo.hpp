// Tables that only grow, shared by all threads of a search. A lookup takes no lock, and an entry
// never moves, so a reference to it stays good for the life of the table.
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

/// Remembers the results of a pure function.
template <class Key, class Result, class Hash = WordHash>
class Memo {
 public:
  /// Two threads may both compute a missing result; one of the two is kept.
  template <class Compute>
  const Result& get(const Key& key, const Compute& compute) const {
    const std::uint64_t hash = Hash{}(key);
    const std::uint32_t known = find(key, hash);
    if (known != HashIndex::absent) [[likely]]
      return entries_[known].result;
    return insert(key, hash, compute());
  }

 private:
  struct Entry {
    Key key;
    Result result;
  };

  std::uint32_t find(const Key& key, std::uint64_t hash) const {
    return index_.find(hash, [&](std::uint32_t number) {
      if constexpr (std::has_unique_object_representations_v<Key>) {
        return __builtin_memcmp(&entries_[number].key, &key, sizeof key) == 0;
      } else {
        return entries_[number].key == key;
      }
    });
  }

  [[gnu::noinline]] const Result& insert(const Key& key, std::uint64_t hash, Result result) const {
    const std::scoped_lock lock(mutex_);
    std::uint32_t number = find(key, hash);
    if (number == HashIndex::absent) {
      number = entries_.add(key, std::move(result));
      index_.add(hash, number);
    }
    return entries_[number].result;
  }

  mutable HashIndex index_;
  mutable AppendOnlyVector<Entry> entries_;
  mutable std::mutex mutex_;
};

/// The same for a function of a small number, such as an Interner gives. Numbers that were given
/// together tend to be asked for together, and here they are neighbours in memory.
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

/// Gives equal values one number, counting from 0. Threads race for the numbers, so nothing that
/// a user sees may depend on their order.
template <class T, class Hash, class Equal = std::equal_to<T>>
class Interner {
 public:
  std::uint32_t intern(const T& value) const {
    const std::uint64_t hash = mixHash(1, Hash{}(value));
    const std::uint32_t number = find(value, hash);
    return number != HashIndex::absent ? number : insert(value, hash);
  }

  const T& operator[](std::uint32_t number) const { return values_[number]; }

 private:
  std::uint32_t find(const T& value, std::uint64_t hash) const {
    return index_.find(hash, [&](std::uint32_t number) { return Equal{}(values_[number], value); });
  }

  [[gnu::noinline]] std::uint32_t insert(const T& value, std::uint64_t hash) const {
    const std::scoped_lock lock(mutex_);
    std::uint32_t number = find(value, hash);
    if (number == HashIndex::absent) {
      number = values_.add(value);
      index_.add(hash, number);
    }
    return number;
  }

  mutable HashIndex index_;
  mutable AppendOnlyVector<T> values_;
  mutable std::mutex mutex_;
};

}  // namespace schedcheck
