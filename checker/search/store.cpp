#include "checker/search/store.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace schedcheck::search {
namespace {

constexpr std::size_t blockBytes = std::size_t{1} << 20U;
constexpr std::uint64_t idBits = std::numeric_limits<StateId>::max();

}  // namespace

std::size_t Store::probe(std::string_view bytes, std::uint64_t hash) const {
  for (std::size_t at = home(hash);; at = (at + 1) & (slots_.size() - 1)) {
    const std::uint64_t slot = slots_[at];
    if (slot == 0) return at;
    if ((slot ^ hash) <= idBits && this->bytes(static_cast<StateId>(slot) - 1) == bytes) return at;
  }
}

StateId Store::insert(std::string_view bytes, std::uint64_t hash, Edge origin) {
  const std::size_t at = probe(bytes, hash);
  if (slots_[at] != 0) return static_cast<StateId>(slots_[at]) - 1;
  if (blocks_.empty() || blocks_.back().size() + bytes.size() > blocks_.back().capacity()) {
    blocks_.emplace_back().reserve(std::max(blockBytes, bytes.size()));
  }
  std::string& block = blocks_.back();
  records_.push_back(
      {block.data() + block.size(), static_cast<std::uint32_t>(bytes.size()), origin});
  block += bytes;
  slots_[at] = (hash & ~idBits) | records_.size();
  if (records_.size() * 2 > slots_.size()) grow();
  return static_cast<StateId>(records_.size() - 1);
}

void Store::grow() {
  std::vector<std::uint64_t> old(slots_.size() * 2);
  old.swap(slots_);
  for (const std::uint64_t slot : old) {
    if (slot == 0) continue;
    std::size_t at = home(slot);
    while (slots_[at] != 0) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

std::string_view Store::bytes(StateId id) const {
  const Record& record = records_[id];
  return {record.data, record.size};
}

std::vector<std::uint32_t> Store::pathTo(StateId id) const {
  std::vector<std::uint32_t> path;
  for (; id != 0; id = records_[id].origin.from) path.push_back(records_[id].origin.action);
  std::ranges::reverse(path);
  return path;
}

std::size_t Store::growthFor(std::size_t states) const {
  const std::size_t needed = (records_.size() + states) * 2;
  // The ids would run out at this size, which no memory limit allows.
  if (needed > idBits) return std::numeric_limits<std::size_t>::max() / 2;
  return needed > slots_.size() ? std::bit_ceil(needed) * sizeof(std::uint64_t) : 0;
}

}  // namespace schedcheck::search
