#include "support/paged_array.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace schedcheck {
namespace {

/// Smaller blocks come from calloc.
constexpr std::size_t mmapThresholdBytes = std::size_t{1} << 18U;
/// A growing array uses huge pages only from this size on. It is filled from its start, so it
/// wastes half a huge page on average, which is too much for a small array.
constexpr std::size_t hugePageGrowthThresholdBytes = std::size_t{1} << 24U;

void* checked(void* first) {
  if (first == nullptr || first == MAP_FAILED) throw std::bad_alloc();
  return first;
}

void* zeroed(std::size_t bytes) {
  return checked(bytes < mmapThresholdBytes ? std::calloc(bytes, 1)
                                            : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

}  // namespace

void* PageBlock::allocate() const {
  void* first = zeroed(bytes);
  if (bytes >= mmapThresholdBytes) madvise(first, bytes, MADV_HUGEPAGE);
  return first;
}

void* PageBlock::enlarge(void* first, PageBlock larger) const {
  void* moved = nullptr;
  if (bytes < mmapThresholdBytes) {
    moved = std::memcpy(zeroed(larger.bytes), first, bytes);
    std::free(first);
  } else {
    moved = checked(mremap(first, bytes, larger.bytes, MREMAP_MAYMOVE));
  }
  if (larger.bytes >= hugePageGrowthThresholdBytes) madvise(moved, larger.bytes, MADV_HUGEPAGE);
  return moved;
}

void PageBlock::discard(void* first) const {
  if (bytes >= mmapThresholdBytes) madvise(first, bytes, MADV_DONTNEED);
}

void PageBlock::operator()(void* first) const {
  if (bytes < mmapThresholdBytes) {
    std::free(first);
  } else {
    munmap(first, bytes);
  }
}

}  // namespace schedcheck
