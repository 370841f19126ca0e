// The two halves of a table that only grows, and that threads read without a lock while one of them
// adds to it: the items, and an index of their hashes.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <forward_list>
#include <memory>

#include "support/paged_array.hpp"

namespace schedcheck {

/// Items by number. None ever moves.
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

  template <class... Parts>
  std::uint32_t add(Parts&&... parts) {
    const std::uint32_t number = size();
    T*& block = blocks_.at(topBitOf(std::size_t{number} + firstBlock));
    if (block == nullptr)
      block = static_cast<T*>(PageBlock{sizeof(T) * (std::size_t{number} + firstBlock)}.allocate());
    new (&(*this)[number]) T{std::forward<Parts>(parts)...};
    size_.store(number + 1, std::memory_order_release);
    return number;
  }

 private:
  static constexpr std::uint32_t firstBlock = 16;

  static unsigned topBitOf(std::size_t shifted) {
    return 63U ^ static_cast<unsigned>(__builtin_clzll(shifted));
  }

  /// Each is twice as long as the one before, and goes by the logarithm of its length.
  std::array<T*, 33> blocks_{};
  std::atomic<std::uint32_t> size_ = 0;
};

/// The numbers of items, by hash.
class HashIndex {
 public:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  HashIndex() { current_ = &generations_.emplace_front(16); }

  /// While another thread adds, it may miss an item.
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

  /// Numbers come in order, from 0.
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
  /// Linear probing. A slot has the high half of a hash, and a number plus one.
  using Slots = PagedArray<std::uint64_t>;

  void link(std::uint64_t slot) {
    const Slots& slots = generations_.front();
    std::size_t i = slot >> 32U;
    while (slots[i & (slots.size() - 1)] != 0) ++i;
    std::atomic_ref(slots[i & (slots.size() - 1)]).store(slot, std::memory_order_release);
  }

  std::atomic<const Slots*> current_;
  /// Readers may still be probing old slots, so those keep their addresses.
  std::forward_list<Slots> generations_;
};

}  // namespace schedcheck
