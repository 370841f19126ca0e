// A vector with inline storage for its first few items. The search copies a state with several such
// lists at every step, so inline items that are trivially copyable are copied with one memcpy of
// constant size.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace schedcheck {

template <class T, std::uint32_t Inline = 4>
class SmallVector {
 public:
  using value_type = T;

  // The constructor is not defaulted, because `SmallVector{}` would then zero the inline storage.
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default)
  explicit SmallVector(std::size_t count) {
    while (size_ < count) emplace_back();
  }
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    append(first, last);
  }
  SmallVector(std::initializer_list<T> items) { append(items.begin(), items.end()); }
  SmallVector(const SmallVector& other) { copy(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    reset();
    copy(other);
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    reset();
    take(other);
    return *this;
  }
  ~SmallVector() { reset(); }

  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  const T* begin() const { return items_; }
  T* end() { return items_ + size_; }
  const T* end() const { return items_ + size_; }
  T& operator[](std::size_t i) { return *at(i); }
  const T& operator[](std::size_t i) const { return *at(i); }
  T& front() { return *at(0); }
  const T& front() const { return *at(0); }
  T& back() { return *at(size_ - 1); }
  const T& back() const { return *at(size_ - 1); }

  /// The arguments must not refer to items of this vector, because growing moves those.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (size_ == capacity_) grow();
    T* const item = std::construct_at(end(), std::forward<Arguments>(arguments)...);
    ++size_;
    return *item;
  }
  void push_back(T item) { emplace_back(std::move(item)); }
  T* insert(const T* before, T item) {
    const std::ptrdiff_t position = before - items_;
    emplace_back();
    std::move_backward(items_ + position, end() - 1, end());
    items_[position] = std::move(item);
    return items_ + position;
  }
  /// The range must not be part of this vector.
  template <class Iterator>
  void insert(const T* before, Iterator first, Iterator last) {
    for (; first != last; ++first) before = insert(before, *first) + 1;
  }
  T* erase(const T* item) { return erase(item, item + 1); }
  T* erase(const T* first, const T* last) {
    assert(items_ <= first && first <= last && last <= end());
    T* const gap = items_ + (first - items_);
    if (first == last) return gap;
    std::destroy(std::move(gap + (last - first), end(), gap), end());
    size_ -= static_cast<std::uint32_t>(last - first);
    return gap;
  }
  void clear() {
    std::destroy(begin(), end());
    size_ = 0;
  }

 private:
  T* inlineItems() { return reinterpret_cast<T*>(storage_.data()); }
  bool isInline() const { return capacity_ == Inline; }
  T* at(std::size_t i) const {
    assert(i < size_);
    return items_ + i;
  }

  template <class Iterator>
  [[gnu::noinline]] void append(Iterator first, Iterator last) {
    for (; first != last; ++first) emplace_back(*first);
  }

  /// `copy` and `take` require this vector to be empty and inline, as it is after `reset`.
  void copy(const SmallVector& other) {
    if (std::is_trivially_copyable_v<T> && other.isInline()) {
      std::memcpy(storage_.data(), other.storage_.data(), sizeof storage_);
      size_ = other.size_;
    } else if (!other.empty()) {
      append(other.begin(), other.end());
    }
  }

  void take(SmallVector& other) {
    if (other.isInline()) return copy(other);
    items_ = std::exchange(other.items_, other.inlineItems());
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Inline);
  }

  void reset() {
    clear();
    if (isInline()) return;
    std::allocator<T>().deallocate(std::exchange(items_, inlineItems()),
                                   std::exchange(capacity_, Inline));
  }

  [[gnu::noinline]] void grow() {
    const std::uint32_t size = size_;
    const std::uint32_t capacity = capacity_ * 2;
    T* const larger = std::allocator<T>().allocate(capacity);
    std::uninitialized_move(begin(), end(), larger);
    reset();
    items_ = larger;
    size_ = size;
    capacity_ = capacity;
  }

  alignas(T) std::array<std::byte, sizeof(T) * Inline> storage_;
  T* items_ = inlineItems();
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Inline;
};

}  // namespace schedcheck
