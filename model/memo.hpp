// Tables that only grow, shared by all threads of a search. A lookup takes no lock, and an entry
// never moves, so a reference to it stays good for the life of the table.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <type_traits>
#include <utility>
#include <vector>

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
    for (const auto word : std::bit_cast<std::array<std::uint32_t, sizeof(Key) / 4>>(key)) {
      hash = mixHash(hash, word);
    }
    return hash;
  }
};

/// Remembers the results of a pure function.
template <class Key, class Result, class Hash = WordHash>
class Memo {
 public:
  Memo() { slots_ = &generations_.emplace_back(16); }

  /// Two threads may both compute a missing result; one of the two is kept.
  template <class Compute>
  const Result& get(const Key& key, const Compute& compute) const {
    const std::uint64_t hash = Hash{}(key);
    if (const Entry* known = find(key, hash)) return known->result;
    return insert(key, hash, compute());
  }

 private:
  struct Entry {
    std::uint64_t hash;
    Key key;
    Result result;
  };
  using Slots = std::vector<std::atomic<const Entry*>>;

  const Entry* find(const Key& key, std::uint64_t hash) const {
    const Slots& slots = *slots_.load(std::memory_order_acquire);
    for (std::size_t i = hash;; ++i) {
      const Entry* entry = slots[i & (slots.size() - 1)].load(std::memory_order_acquire);
      if (entry == nullptr || (entry->hash == hash && entry->key == key)) return entry;
    }
  }

  static void link(Slots& slots, const Entry& entry) {
    std::size_t i = entry.hash;
    while (slots[i & (slots.size() - 1)].load(std::memory_order_relaxed) != nullptr) ++i;
    slots[i & (slots.size() - 1)].store(&entry, std::memory_order_release);
  }

  const Result& insert(const Key& key, std::uint64_t hash, Result result) const {
    const std::scoped_lock lock(mutex_);
    if (const Entry* known = find(key, hash)) return known->result;
    if (entries_.size() * 2 >= generations_.back().size()) {
      // Readers may still be probing the old slots, so those stay allocated.
      Slots& larger = generations_.emplace_back(generations_.back().size() * 2);
      for (const Entry& entry : entries_) link(larger, entry);
      slots_.store(&larger, std::memory_order_release);
    }
    entries_.push_back({hash, key, std::move(result)});
    link(generations_.back(), entries_.back());
    return entries_.back().result;
  }

  mutable std::atomic<const Slots*> slots_;
  alignas(64) mutable std::mutex mutex_;
  mutable std::deque<Slots> generations_;
  mutable std::deque<Entry> entries_;
};

/// Gives equal values one number, counting from 0. Threads race for the numbers, so nothing that
/// a user sees may depend on their order.
template <class T, class Hash>
class Interner {
 public:
  std::uint32_t intern(const T& value) const {
    const Item& item = items_.get(value, [&] { return Item{value, 0}; });
    const std::uint32_t known = std::atomic_ref(item.position).load(std::memory_order_acquire);
    return (known != 0 ? known : enlist(item)) - 1;
  }

  const T& operator[](std::uint32_t number) const {
    const std::uint32_t position = number + 1;
    return *blocks_[blockOf(position)][position - std::bit_floor(position)];
  }

 private:
  struct Item {
    T value;
    mutable std::uint32_t position;  // the number plus one; 0 until it is given
  };

  static std::size_t blockOf(std::uint32_t position) {
    return static_cast<std::size_t>(31 - std::countl_zero(position | 1U));
  }

  std::uint32_t enlist(const Item& item) const {
    const std::scoped_lock lock(mutex_);
    if (item.position == 0) {
      const std::uint32_t position = ++size_;
      auto& block = blocks_[blockOf(position)];
      if (block.empty()) block.resize(position);
      block[position - std::bit_floor(position)] = &item.value;
      std::atomic_ref(item.position).store(position, std::memory_order_release);
    }
    return item.position;
  }

  Memo<T, Item, Hash> items_;
  mutable std::array<std::vector<const T*>, 32> blocks_;  // each twice as long as the one before
  mutable std::mutex mutex_;
  mutable std::uint32_t size_ = 0;
};

}  // namespace schedcheck
