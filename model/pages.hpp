// An array of zeroed words for a hash table. A large one comes straight from the kernel: it takes
// memory only as it is written, gives all of it back, and is on huge pages where it can be.
#pragma once

#include <cstddef>
#include <memory>

namespace schedcheck {

struct PageBlock {
  std::size_t bytes;

  void* allocate() const;
  void discard(void* first) const;
  void operator()(void* first) const;
};

template <class Word>
class Pages {
 public:
  explicit Pages(std::size_t size)
      : words_(static_cast<Word*>(PageBlock{size * sizeof(Word)}.allocate()),
               {size * sizeof(Word)}) {}

  std::size_t size() const { return words_.get_deleter().bytes / sizeof(Word); }
  Word& operator[](std::size_t position) const { return words_.get()[position]; }
  /// From now on each word may read as zero. Other threads can go on reading.
  void discard() const { words_.get_deleter().discard(words_.get()); }

 private:
  std::unique_ptr<Word, PageBlock> words_;
};

}  // namespace schedcheck
