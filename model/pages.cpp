#include "model/pages.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace schedcheck {
namespace {

constexpr std::size_t leastMapped = std::size_t{1} << 18U;

}  // namespace

void* PageBlock::allocate() const {
  void* first = bytes < leastMapped ? std::calloc(bytes, 1)
                                    : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (first == nullptr || first == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= leastMapped) madvise(first, bytes, MADV_HUGEPAGE);
  return first;
}

void PageBlock::discard(void* first) const {
  if (bytes >= leastMapped) madvise(first, bytes, MADV_DONTNEED);
}

void PageBlock::operator()(void* first) const {
  if (bytes < leastMapped) {
    std::free(first);
  } else {
    munmap(first, bytes);
  }
}

}  // namespace schedcheck
