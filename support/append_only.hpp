// Append-only containers for one writer and many lock-free readers: a vector whose items never
// move, a hash index over their positions, and the hash table that combines the two.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <mutex>

#include "support/paged_array.hpp"

namespace schedcheck {

/// A vector that grows by adding blocks, so that references to its items stay valid. Any thread may
/// read it, but only one at a time may add.
template <class T>
class AppendOnlyVector {
 public:
  AppendOnlyVector() = default;
  AppendOnlyVector(const AppendOnlyVector&) = delete;
  AppendOnlyVector& operator=(const AppendOnlyVector&) = delete;
  ~AppendOnlyVector() {
    for (std::uint32_t number = 0; number < size(); ++number) std::destroy_at(&(*this)[number]);
    for (std::size_t top = 0; top < blocks_.size(); ++top) {
      if (blocks_[top] != nullptr) PageBlock{sizeof(T) << top}(blocks_[top]);
    }
  }

  std::uint32_t size() const { return size_.load(std::memory_order_acquire); }
  T& operator[](std::uint32_t number) const {
    const std::size_t shifted = std::size_t{number} + firstBlock;
    const unsigned top = topBitOf(shifted);
    return blocks_[top][shifted ^ (std::size_t{1} << top)];
  }

  /// Constructs an item at the end, and returns its position.
  template <class... Arguments>
  std::uint32_t add(Arguments&&... arguments) {
    const std::uint32_t number = size();
    T*& block = blocks_.at(topBitOf(std::size_t{number} + firstBlock));
    if (block == nullptr)
      block = static_cast<T*>(PageBlock{sizeof(T) * (std::size_t{number} + firstBlock)}.allocate());
    new (&(*this)[number]) T{std::forward<Arguments>(arguments)...};
    size_.store(number + 1, std::memory_order_release);
    return number;
  }

 private:
  static constexpr std::uint32_t firstBlock = 16;

  static unsigned topBitOf(std::size_t shifted) {
    return 63U ^ static_cast<unsigned>(__builtin_clzll(shifted));
  }

  /// Block k holds 2^k items. An item's position plus `firstBlock` therefore has the block in its
  /// top bit, and the offset within the block in the bits below.
  std::array<T*, 33> blocks_{};
  std::atomic<std::uint32_t> size_ = 0;
};

/// An open-addressing hash table that maps hashes to positions in an AppendOnlyVector.
class HashIndex {
 public:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  HashIndex() { current_ = &generations_.emplace_front(16); }

  /// Returns the position with this hash for which `matches` holds, or `absent`. It may miss an
  /// item while another thread adds, so a miss has to be confirmed under the writer's lock.
  template <class Matches>
  std::uint32_t find(std::uint64_t hash, const Matches& matches) const {
    const Slots& slots = *current_.load(std::memory_order_acquire);
    const std::size_t mask = slots.size() - 1;
    for (std::size_t i = hash >> 32U;; ++i) {
      const std::uint64_t slot = std::atomic_ref(slots[i & mask]).load(std::memory_order_acquire);
      const std::uint32_t number = static_cast<std::uint32_t>(slot) - 1;
      if (slot == 0 || ((slot ^ hash) >> 32U == 0 && matches(number))) return number;
    }
  }

  /// Registers a position. Positions must be added in order, starting at 0.
  void add(std::uint64_t hash, std::uint32_t number) {
    if (const Slots& old = generations_.front(); std::size_t{number} * 3 >= old.size() * 2) {
      const Slots& larger = generations_.emplace_front(old.size() * 2);
      for (std::size_t i = 0; i < old.size(); ++i) {
        if (old[i] != 0) link(old[i]);
      }
      current_.store(&larger, std::memory_order_release);
      old.discard();
    }
    link((hash >> 32U << 32U) | (number + 1));
  }

 private:
  /// The table uses linear probing. A slot holds the high half of the hash and the position plus
  /// one, so that zero means empty.
  using Slots = PagedArray<std::uint64_t>;

  void link(std::uint64_t slot) {
    const Slots& slots = generations_.front();
    std::size_t i = slot >> 32U;
    while (slots[i & (slots.size() - 1)] != 0) ++i;
    std::atomic_ref(slots[i & (slots.size() - 1)]).store(slot, std::memory_order_release);
  }

  std::atomic<const Slots*> current_;
  /// All tables so far, newest first. An outgrown table stays mapped, because readers may still be
  /// probing it.
  std::forward_list<Slots> generations_;
};

/// A hash table whose items are numbered from 0. Lookups take no lock, and insertions take one.
template <class T>
class AppendOnlyTable {
 public:
  const T& operator[](std::uint32_t number) const { return items_[number]; }

  /// Returns the number of the item for which `matches` holds, or HashIndex::absent.
  template <class Matches>
  std::uint32_t find(std::uint64_t hash, const Matches& matches) const {
    return index_.find(hash, [&](std::uint32_t number) { return matches(items_[number]); });
  }

  /// Constructs an item from the arguments, unless another thread has added a matching one since
  /// `find` missed it. Returns the number of the item either way.
  template <class Matches, class... Arguments>
  [[gnu::noinline]] std::uint32_t insert(std::uint64_t hash, Matches matches,
                                         Arguments&&... arguments) {
    const std::scoped_lock lock(mutex_);
    std::uint32_t number = find(hash, matches);
    if (number == HashIndex::absent) {
      number = items_.add(std::forward<Arguments>(arguments)...);
      index_.add(hash, number);
    }
    return number;
  }

 private:
  HashIndex index_;
  AppendOnlyVector<T> items_;
  std::mutex mutex_;
};

}  // namespace schedcheck
