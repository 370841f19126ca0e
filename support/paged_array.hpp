// A zero-initialized array for the large tables of a search. A large array is mapped directly with
// mmap, so it uses memory only as it is written, grows without copying, returns all its memory to
// the system when freed, and uses huge pages where it can.
#pragma once

#include <bit>
#include <cstddef>
#include <memory>

namespace schedcheck {

/// The allocator and the deleter for one block of zeroed memory of the given size.
struct PageBlock {
  std::size_t bytes;

  void* allocate() const;
  /// Reallocates the block at `first` to the larger size, and returns its new address. If that
  /// throws, the old block stays valid.
  void* enlarge(void* first, PageBlock larger) const;
  void discard(void* first) const;
  void operator()(void* first) const;
};

template <class Word>
class PagedArray {
 public:
  explicit PagedArray(std::size_t size = 64)
      : words_(static_cast<Word*>(PageBlock{size * sizeof(Word)}.allocate()),
               {size * sizeof(Word)}) {}

  std::size_t size() const { return words_.get_deleter().bytes / sizeof(Word); }
  Word& operator[](std::size_t position) const { return words_.get()[position]; }
  /// Grows the array to at least this size. The words keep their values, but may move.
  void reserve(std::size_t least) {
    if (least <= size()) return;
    const PageBlock larger{std::bit_ceil(least) * sizeof(Word)};
    void* moved = words_.get_deleter().enlarge(words_.get(), larger);
    static_cast<void>(words_.release());
    words_ = {static_cast<Word*>(moved), larger};
  }
  /// Releases the memory but keeps the addresses valid, so that other threads can go on reading.
  /// Afterwards any word may read as zero.
  void discard() const { words_.get_deleter().discard(words_.get()); }

 private:
  std::unique_ptr<Word, PageBlock> words_;
};

}  // namespace schedcheck
