// An array of zeroed words, for the large tables of a search. A large one comes straight from the
// kernel: it takes memory only as it is written, grows without being copied, gives all of it back,
// and is on huge pages where it can be.
#pragma once

#include <bit>
#include <cstddef>
#include <memory>

namespace schedcheck {

struct PageBlock {
  std::size_t bytes;

  void* allocate() const;
  /// Gives a block of the larger size in exchange for this one, which stays if there is none.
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
  /// The words keep their values, but may move.
  void reserve(std::size_t least) {
    if (least <= size()) return;
    const PageBlock larger{std::bit_ceil(least) * sizeof(Word)};
    void* moved = words_.get_deleter().enlarge(words_.get(), larger);
    static_cast<void>(words_.release());
    words_ = {static_cast<Word*>(moved), larger};
  }
  /// From now on each word may read as zero. Other threads can go on reading.
  void discard() const { words_.get_deleter().discard(words_.get()); }

 private:
  std::unique_ptr<Word, PageBlock> words_;
};

}  // namespace schedcheck
